package dev.sluice.iot.value;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Packs a few samples, in the order given, without loss: for the uplink, imports and summaries. Blocks of version 1 have this form too.
 *
 * <p>Each sample starts with the change in the step between times, which is near zero for a polled point, and a bit
 * that says whether a new form follows. Good whole numbers and short decimals are stored as the difference from the
 * one before, other good numbers as their eight bytes, and the rest in full or as a repeat.
 */
public final class SeriesCodec {

    public static final int VERSION = 1;

    private static final int FULL = 0;
    private static final int REPEAT = 1;
    private static final int WHOLE = 2;
    private static final int FLOAT = 3;
    /** Followed by one form for each number of decimal places. */
    private static final int DECIMAL = 4;

    private static final double[] POWERS = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    /** Beyond this, a difference of digits is no shorter than the number itself. */
    private static final double MAX_DIGITS = 0x1p40;

    private int form = FULL;
    private long at;
    private long step;
    private long digits;
    private Sample previous = new Sample(0, null, Quality.GOOD, null);

    /** Packs samples as they come, so that they needn't be kept. */
    public static final class Writer {
        private final ByteSink out = new ByteSink().octet(VERSION);
        private final SeriesCodec codec = new SeriesCodec();

        public void add(Sample sample) {
            codec.write(out, sample);
        }

        public byte[] toArray() {
            return out.toArray();
        }
    }

    private SeriesCodec() {}

    public static byte[] encode(List<Sample> samples) {
        var series = new Writer();
        samples.forEach(series::add);
        return series.toArray();
    }

    public static List<Sample> decode(byte[] bytes) {
        return decode(bytes, Integer.MAX_VALUE);
    }

    /** Reads no more than {@code most}. */
    public static List<Sample> decode(byte[] bytes, int most) {
        var in = new ByteSource(bytes);
        in.expectVersion(VERSION, "a history block");
        var codec = new SeriesCodec();
        var samples = new ArrayList<Sample>();
        while (in.hasMore() && samples.size() < most) {
            samples.add(codec.read(in));
        }
        return samples;
    }

    private void write(ByteSink out, Sample sample) {
        int next = formOf(sample);
        out.signed(((sample.at() - at - step) << 1) | (next == form ? 0 : 1));
        if (next != form) {
            out.octet(next);
            form = next;
        }
        switch (form) {
            case FULL -> SampleCodec.write(out, sample);
            case REPEAT -> {}
            case FLOAT -> out.float64(sample.number());
            default -> {
                long now = sample.value() instanceof Long whole
                        ? whole
                        : Math.round(sample.number() * POWERS[form - DECIMAL]);
                out.signed(now - digits);
                digits = now;
            }
        }
        advanceTo(sample);
    }

    private Sample read(ByteSource in) {
        long head = in.signed();
        long time = at + step + (head >> 1);
        if ((head & 1) == 1) {
            form = in.octet();
        }
        Sample sample = switch (form) {
            case FULL -> SampleCodec.read(in, time);
            case REPEAT -> new Sample(time, previous.value(), previous.quality(), previous.reason());
            case FLOAT -> good(time, in.float64());
            case WHOLE -> good(time, nextDigits(in));
            default -> good(time, (double) nextDigits(in) / POWERS[form - DECIMAL]);
        };
        advanceTo(sample);
        return sample;
    }

    private long nextDigits(ByteSource in) {
        digits += in.signed();
        return digits;
    }

    private void advanceTo(Sample sample) {
        step = at == 0 ? 0 : sample.at() - at;
        at = sample.at();
        previous = sample;
    }

    private int formOf(Sample sample) {
        if (sample.quality() == Quality.GOOD && sample.reason() == null) {
            if (sample.value() instanceof Long) {
                return WHOLE;
            }
            if (sample.value() instanceof Double number) {
                return formOf(number);
            }
        }
        boolean same = Objects.equals(sample.value(), previous.value())
                && sample.quality() == previous.quality()
                && Objects.equals(sample.reason(), previous.reason());
        return same ? REPEAT : FULL;
    }

    private int formOf(double number) {
        if (form >= DECIMAL && isExact(number, form - DECIMAL)) {
            return form;
        }
        for (int places = 0; places < POWERS.length; places++) {
            if (isExact(number, places)) {
                return DECIMAL + places;
            }
        }
        return FLOAT;
    }

    private static boolean isExact(double number, int places) {
        double scaled = number * POWERS[places];
        return Math.abs(scaled) < MAX_DIGITS
                && Double.compare((double) Math.round(scaled) / POWERS[places], number) == 0;
    }

    private static Sample good(long time, Object value) {
        return new Sample(time, value, Quality.GOOD, null);
    }
}
