package dev.sluice.iot.history.query;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.iot.device.CounterKind;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.history.SeriesReader;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.testing.MeterSeries;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AggregationTest {
    private static final long START = Folding.START;
    private static final long NOW = Folding.NOW;
    private static final List<Aggregate> ALL = Folding.ALL;

    private static List<List<Number>> fold(List<Sample> samples, long[] edges, boolean summarized) {
        return Folding.of(samples, CounterKind.LIFETIME).with(EdgeRule.LAST, summarized).over(edges).stream()
                .map(QueryResult.Bucket::figures)
                .toList();
    }

    private static long[] randomEdges(Random random, long last) {
        long from = START + random.nextLong(-1_000_000, last - START);
        String bucket = List.of("7m", "15m", "1h", "1d").get(random.nextInt(4));
        return BucketEdges.of(
                from, from + random.nextLong(1, last - START), bucket, ZoneId.of("Asia/Kathmandu"), 100_000);
    }

    @Property(tries = 150, seed = "18")
    void everyAggregateAgreesWithThePlainWay(@ForAll Random random, @ForAll boolean summarized) {
        MeterSeries meter = MeterSeries.random(
                random, START, 1500, List.of(5000L, 20_000L, 60_000L).get(random.nextInt(3)));
        List<Sample> samples = meter.readings().stream()
                .map(one -> Folding.sample(one.at(), one.value()))
                .toList();
        long[] edges = randomEdges(random, samples.get(samples.size() - 1).at());

        List<List<Number>> rows = fold(samples, edges, summarized);

        for (int i = 0; i < rows.size(); i++) {
            Map<String, Double> expected = meter.aggregates(edges[i], edges[i + 1], NOW);
            for (Aggregate aggregate : ALL) {
                assertClose(
                        rows.get(i).get(ALL.indexOf(aggregate)),
                        expected.get(aggregate.field),
                        aggregate + " of bucket " + i);
            }
        }
    }

    /** Also where faults crowd, and no answer is plainly right. */
    @Property(tries = 300, seed = "18")
    void summariesChangeNothingAndBucketsAddUp(@ForAll Random random) {
        var samples = new ArrayList<Sample>();
        long at = START;
        double value = 0;
        int calm = 2 + random.nextInt(60);
        for (int i = 0; i < 600; i++) {
            at += random.nextInt(100) == 0 ? 2_000_000 : 60_000;
            boolean odd = random.nextInt(calm) == 0;
            value = odd
                    ? List.of(0.0, -5.0, value - 0.5, value * 0.95, 9999.0, 1e6).get(random.nextInt(6))
                    : value + (value == 0 ? 0 : random.nextInt(3));
            samples.add(Folding.sample(at, random.nextInt(calm) == 0 ? null : value));
        }
        long[] edges = randomEdges(random, at);
        int increase = ALL.indexOf(Aggregate.INCREASE);

        List<List<Number>> plain = fold(samples, edges, false);
        List<List<Number>> quick = fold(samples, edges, true);

        for (int i = 0; i < plain.size(); i++) {
            for (int field = 0; field < ALL.size(); field++) {
                assertClose(quick.get(i).get(field), plain.get(i).get(field), ALL.get(field) + " of bucket " + i);
            }
        }
        Folding undeclared = Folding.of(samples, null);
        assertThat(undeclared.over(edges))
                .map(QueryResult.Bucket::flags)
                .isEqualTo(undeclared.with(EdgeRule.LAST, false).over(edges).stream()
                        .map(QueryResult.Bucket::flags)
                        .toList());
        Number whole = fold(samples, new long[] {edges[0], edges[edges.length - 1]}, true)
                .get(0)
                .get(increase);
        assertClose(
                plain.stream()
                        .map(row -> row.get(increase))
                        .filter(Objects::nonNull)
                        .mapToDouble(Number::doubleValue)
                        .sum(),
                requireNonNullElse(whole, 0),
                "the whole");
    }

    @Property(tries = 200, seed = "33")
    void aBlockThatIsSummedUpAtOnceGivesWhatItsSamplesGiveOneByOne(@ForAll Random random) {
        var samples = new SampleColumns();
        int calm = 2 + random.nextInt(400);
        long at = START;
        for (int i = 0; i < 3000; i++) {
            at += random.nextInt(calm) == 0 ? 2_000_000 : 5000;
            Object value = random.nextInt(calm) > 0
                    ? (Object) (random.nextInt(500) / 10.0)
                    : Arrays.asList(null, "text", true, 7L).get(random.nextInt(4));
            samples.add(Folding.sample(at, value));
        }
        long[] edges = randomEdges(random, at);
        List<Aggregate> wanted = ALL.stream()
                .filter(aggregate -> aggregate != Aggregate.INCREASE)
                .toList();
        var point = new PointFacts(null, PointTraits.NONE, new Holds.MaxGap(300_000, random.nextBoolean()), List.of());
        var plain = new Aggregation(new Slots(edges, null), EdgeRule.LAST, point, wanted, count -> {});
        var quick = new Aggregation(new Slots(edges, null), EdgeRule.LAST, point, wanted, count -> {});

        SeriesReader.oneByOne(plain, samples, 0, samples.size());
        int cut = random.nextInt(samples.size());
        if (quick.take(samples, 0, cut)) {
            quick.take(samples, cut, samples.size());
        }

        Iterator<QueryResult.Bucket> expected = plain.finish(NOW).iterator();
        for (QueryResult.Bucket bucket : quick.finish(NOW)) {
            QueryResult.Bucket same = expected.next();
            assertThat(bucket.flags()).isEqualTo(same.flags());
            IntStream.range(0, wanted.size())
                    .forEach(i ->
                            assertClose(bucket.figures().get(i), same.figures().get(i), wanted.get(i).field));
        }
    }

    @Test
    void theLargestDoubleOverflowsNoMean() {
        List<Sample> samples = LongStream.range(0, 900)
                .mapToObj(second -> Folding.sample(START + 1000 * second, Double.MAX_VALUE))
                .toList();

        List<Number> row =
                fold(samples, new long[] {START, START + 900_000}, true).get(0);

        assertThat(row).allMatch(figure -> Double.isFinite(figure.doubleValue()));
    }

    private static void assertClose(Number actual, Number expected, String what) {
        if (expected == null) {
            assertThat(actual).as(what).isNull();
        } else {
            assertThat(actual).as(what).isNotNull();
            assertThat(actual.doubleValue())
                    .as(what)
                    .isCloseTo(expected.doubleValue(), within(1e-6 + 1e-11 * Math.abs(expected.doubleValue())));
        }
    }
}
