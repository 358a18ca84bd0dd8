package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.iot.device.CounterKind;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.value.Sample;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncreaseTest {
    private static final long START = Folding.START;
    private static final long STEP = Quarter.MILLIS;
    private static final long DAY = 96 * STEP;

    private static List<Sample> readings(String text) {
        String[] words = text.split(" ", 0);
        return series(
                words.length,
                i -> words[i].contains(".") ? (Number) Double.valueOf(words[i]) : (Number) Long.valueOf(words[i]));
    }

    private static List<Sample> series(int count, IntFunction<Number> reading) {
        return IntStream.range(0, count)
                .mapToObj(i -> Folding.sample(START + i * STEP, reading.apply(i)))
                .toList();
    }

    private static void assertCounts(List<Sample> samples, CounterKind kind, double expected) {
        assertThat(Folding.increase(Folding.of(samples, kind).whole()).doubleValue())
                .isCloseTo(expected, within(1e-6));
        QueryResult.Bucket undeclared = Folding.of(samples, null).whole();
        if (!undeclared.flags().contains(Flag.DOUBTFUL)) {
            assertThat(Folding.increase(undeclared).doubleValue())
                    .as("with no kind stated")
                    .isCloseTo(expected, within(1e-6));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "a steady count, LIFETIME, 10 11 12 13, 3,",
        "two readings, LIFETIME, 100 250, 150,",
        "one stray 0, LIFETIME, 1000 1001 0 1003, 3, STRAYS",
        "a stray between the only two readings, LIFETIME, 1001 0 1003, 2, STRAYS",
        "two low strays, LIFETIME, 5000 5001 17 17 5004 5005, 5, STRAYS",
        "strays on both sides, LIFETIME, 5000 5001 999999 17 5004 5005, 5, STRAYS",
        "a start-up that shows 0 for a while, LIFETIME, 12345 12346 0 0 0 0 12350, 5, STRAYS",
        "0 and back just below a round number, LIFETIME, 99.8 99.9 0 0 99.9 100.0, 0.2, STRAYS",
        "spikes on an idle meter, LIFETIME, 70 65535 70 65535 70 65535 70, 0, STRAYS",
        "a flicker, LIFETIME, 1000.3 1000.2 1000.3 1000.2 1000.2 1000.2 1000.3 1000.4, 0.1, STRAYS",
        "a flicker of a small count, LIFETIME, 5.3 5.2 5.2 5.3, 0, STRAYS",
        "a restart, LIFETIME, 500 501 1 2 3, 4, RESTART",
        "a restart that shows 0, LIFETIME, 500 501 0 0 1 2, 3, RESTART",
        "a wrap after four digits, LIFETIME, 9998 9999 0 1, 3, RESTART",
        "a wrap of a count that rarely moves, LIFETIME, 9999 9999 0 0 0, 1, RESTART",
        "a wrap at 16 bits, LIFETIME, 64000 65000 464 1464, 3000, RESTART",
        "a wrap at 16 bits in tenths, LIFETIME, 6552.1 6553.1 0.5 1.5, 3, RESTART",
        "a return to a saved reading, LIFETIME, 100000 100001 97000 97001, 2, BREAK",
        "a new meter that starts higher, LIFETIME, 400 401 402 9000 9001, 3, BREAK",
        "a new meter that starts lower, LIFETIME, 9000 9001 9002 400 401, 3, BREAK",
        "a burst after rest, LIFETIME, 720.5 720.5 720.6 720.6 750.6 750.6, 30.1,",
        "64-bit counts, LIFETIME, 9007199254740993 9007199254740994 9007199254740995, 2,",
        "a restart soon after the start, RESETTING, 0 50 5 10, 60, RESTART",
        "a rain gauge, RESETTING, 0 0.2 0 0 0.2 0.2 0 0.5, 0.9, RESTART",
        "a pump that runs once a day, RESETTING, 0 8 8 0 0 9 9 0 0 7, 24, RESTART",
        "a reset near a round number, RESETTING, 0 330 660 940 50 380, 1320, RESTART",
        "a spike early in the day, RESETTING, 0 1 2 65535 4 5, 5, STRAYS",
        "a stray 0 late in the day, RESETTING, 20 21 22 0 24 25, 5, STRAYS"
    })
    void counts(String what, CounterKind kind, String readings, double expected, Flag flag) {
        assertCounts(readings(readings), kind, expected);
        assertThat(Folding.of(readings(readings), kind).whole().flags())
                .as(what)
                .containsExactlyElementsOf(Stream.ofNullable(flag).toList());
    }

    @Test
    void anExcursionCountsNothingHoweverLongItIs() {
        assertCounts(series(9001, i -> i > 100 && i < 8000 ? 12 : 50_000 + i), CounterKind.LIFETIME, 9000);
        assertCounts(series(2881, i -> (i > 700 && i < 2044 ? 2 : 1) * (25_000 + i)), CounterKind.LIFETIME, 2880);
    }

    @Test
    void aBurstAfterIdleDaysCountsAndAFixedTopIsCrossed() {
        assertCounts(series(600, i -> 900 + Math.min(i, 50) / 100.0 + (i > 500 ? 60 : 0)), CounterKind.LIFETIME, 60.5);
        var traits = new PointTraits(null, null, List.of(), null, null, null, null, BigDecimal.valueOf(5000));

        assertThat(Folding.increase(
                        new Folding(series(50, i -> 1700 * i % 5000), traits, List.of(), EdgeRule.LAST, true).whole()))
                .isEqualTo(1700.0 * 49);
    }

    @Test
    void whatIsNoCounterOrCouldBeEitherKindHasNoFigure() {
        for (List<Sample> samples : List.of(
                series(400, i -> 30 + 10 * Math.sin(i / 15.0)),
                series(400, i -> i % 96 < 48 ? 10 : 50),
                series(400, i -> i % 96 < 48 ? 0 : 12))) {
            QueryResult.Bucket whole = Folding.of(samples, null).whole();

            assertThat(Folding.increase(whole)).isNull();
            assertThat(whole.note()).contains("integral");
        }
    }

    @Test
    void knownSeamsMendTheirStep() {
        long at = START + 2 * STEP + 1;
        Function<String, Folding> of = text -> Folding.of(readings(text), CounterKind.LIFETIME);

        assertThat(Folding.increase(of.apply("100 101 102 108 109")
                        .with(EdgeRule.LAST, true, new Seam.Rescaled(at, null))
                        .whole()))
                .isEqualTo(3.0);
        assertThat(Folding.increase(of.apply("100 101 102 7000 7001")
                        .with(EdgeRule.LAST, true, new Seam.MeterChange(at, 102.25, 6999.25))
                        .whole()))
                .isEqualTo(4.0);
        assertThat(Folding.increase(of.apply("900 901 902 1805 1806")
                        .with(EdgeRule.LAST, true, new Seam.FactorEdge(at, 2))
                        .whole()))
                .isEqualTo(4.0);
        assertThat(Folding.increase(of.apply("900 901 902 903 904")
                        .with(EdgeRule.LAST, true, new Seam.FactorEdge(at, 2))
                        .whole()))
                .isEqualTo(4.0);
    }

    @Test
    void aGapIsFlaggedOnEachBucketThatLacksOrHoldsItsUse() {
        Folding folding = Folding.of(
                series(5 * 96 + 1, i -> i).stream()
                        .filter(one -> one.at() <= START + 3 * DAY / 2 || one.at() >= START + 7 * DAY / 2)
                        .toList(),
                null);
        long[] days = LongStream.rangeClosed(0, 5).map(day -> START + day * DAY).toArray();

        assertThat(folding.over(days))
                .map(bucket -> Folding.increase(bucket) + " " + bucket.flags())
                .containsExactly("96.0 []", "48.0 [GAP]", "0.0 [GAP]", "240.0 [GAP]", "96.0 []");
        assertThat(folding.with(EdgeRule.INTERPOLATE, true).over(days))
                .map(Folding::increase)
                .containsOnly(96.0);
    }

    @Property(tries = 150, seed = "30")
    void faultsLeaveTheTrueUseAndNoFigureDependsOnWhatIsAsked(
            @ForAll Random random, @ForAll CounterKind kind, @ForAll EdgeRule rule) {
        long step = random.nextInt(3) == 0 ? 60_000 : STEP;
        var samples = new ArrayList<Sample>();
        long used = faultyMeter(random, kind, step, samples);
        assertCounts(samples, kind, (double) used);

        long end = samples.get(samples.size() - 1).at();
        long[] edges = LongStream.concat(LongStream.of(START, end), random.longs(12, START, end))
                .sorted()
                .distinct()
                .toArray();
        Folding folding =
                Folding.of(samples, random.nextBoolean() ? kind : null).with(rule, true);
        List<QueryResult.Bucket> buckets = folding.with(rule, false).over(edges);
        for (int i = 0; i < buckets.size(); i++) {
            QueryResult.Bucket alone = folding.over(edges[i], edges[i + 1]).get(0);
            assertThat(alone.flags()).isEqualTo(buckets.get(i).flags());
            assertThat(requireNonNullElse(Folding.increase(alone), -1).doubleValue())
                    .isCloseTo(
                            requireNonNullElse(Folding.increase(buckets.get(i)), -1)
                                    .doubleValue(),
                            within(1e-6));
        }
        if (Folding.increase(folding.whole()) != null) {
            assertThat(buckets.stream()
                            .mapToDouble(bucket -> Folding.increase(bucket).doubleValue())
                            .sum())
                    .isCloseTo((double) used, within(1e-6));
        }
    }

    /** Returns the use that its readings can show, which is all but that of the steps in which the meter was swapped. */
    private static long faultyMeter(Random random, CounterKind kind, long step, List<Sample> samples) {
        boolean resets = kind == CounterKind.RESETTING;
        long shown = resets ? 0 : 50_000;
        long used = 0;
        int swaps = 0;
        int count = 300 + random.nextInt(7000);
        samples.add(Folding.sample(START, shown));
        for (int i = 1, faultEnds = 0, fault = -1, nextFault = 50; i < count; i++) {
            if (i >= nextFault && i < count - 50 && shown % 1000 > 200 && shown % 1000 < 500 && (i - 1) % 200 < 150) {
                fault = random.nextInt(resets ? 4 : 6);
                faultEnds = i + (fault < 4 ? 1 + random.nextInt(40) : 1);
                nextFault = faultEnds + 20 + random.nextInt(900);
            }
            int now = i < faultEnds ? fault : -1;
            long rise = now == 4 ? 0 : 2 + random.nextInt(5);
            boolean restarts = now == 5 || (resets && i % 200 == 0);
            shown = now == 4 ? 100_000L * (11 + (swaps++ ^ 1)) : restarts ? rise : shown + rise;
            used += rise;
            if (now != 3) {
                samples.add(
                        Folding.sample(START + i * step, now == 0 ? 0 : now == 1 ? 12 : now == 2 ? 999_999 : shown));
            }
        }
        return used;
    }
}
