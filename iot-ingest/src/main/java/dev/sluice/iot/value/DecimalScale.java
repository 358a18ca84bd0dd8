package dev.sluice.iot.value;

import java.util.List;
import java.util.stream.IntStream;

/** A number of decimal places, by which floats become integers that are near each other. */
record DecimalScale(int places, double power) {

    static final int MOST_PLACES = 15;

    /** Every integer below this is a double. */
    private static final double EXACT = 0x1p53;

    private static final int PROBES = 32;
    private static final double BITS_FOR_A_PLACE = 3.3;
    private static final int BITS_FOR_A_MISFIT = 68;

    private static final List<DecimalScale> ALL = IntStream.rangeClosed(0, MOST_PLACES)
            .mapToObj(places -> new DecimalScale(places, Double.parseDouble("1e" + places)))
            .toList();

    static DecimalScale of(int places) {
        return ALL.get(places);
    }

    /** The one that is likely to pack these best, judged by a few of them. */
    static DecimalScale suiting(SampleColumns samples) {
        int[] needing = new int[MOST_PLACES + 2];
        int probed = 0;
        // An odd stride doesn't keep step with values that take turns.
        for (int i = 0; i < samples.size(); i += (samples.size() / PROBES) | 1) {
            probed++;
            if ((samples.tags[i] & SampleCodec.KIND_MASK) == SampleCodec.FLOAT64) {
                needing[placesOf(Double.longBitsToDouble(samples.bits[i]))]++;
            }
        }
        int best = 0;
        double saved = 0;
        double mostSaved = 0;
        for (int places = 1; places <= MOST_PLACES; places++) {
            saved += BITS_FOR_A_MISFIT * needing[places] - BITS_FOR_A_PLACE * probed;
            if (saved > mostSaved) {
                best = places;
                mostSaved = saved;
            }
        }
        return of(best);
    }

    long digitsOf(double number) {
        return (long) Math.rint(number * power);
    }

    double numberOf(long digits) {
        return (double) digits / power;
    }

    /** Whether its digits give the very same number back. */
    boolean fits(double number) {
        return Math.abs(number * power) < EXACT && Double.compare(numberOf(digitsOf(number)), number) == 0;
    }

    /** One more than the most, if none will do. */
    private static int placesOf(double number) {
        int places = 0;
        while (places <= MOST_PLACES && !of(places).fits(number)) {
            places++;
        }
        return places;
    }
}
