package dev.sluice.iot.history.query;

import dev.sluice.iot.device.CounterKind;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Runs a query over samples in memory, giving it only as much of them as it asks for, as a point's history does. */
record Folding(List<Sample> samples, PointTraits traits, List<Seam> seams, EdgeRule rule, boolean summarized) {
    static final long START = 1_790_000_100_000L;
    static final long NOW = START + Duration.ofDays(300).toMillis();
    static final List<Aggregate> ALL = List.of(Aggregate.values());

    static Folding of(List<Sample> samples, CounterKind kind) {
        return new Folding(
                samples,
                new PointTraits(null, null, List.of(), null, null, null, kind, null),
                List.of(),
                EdgeRule.LAST,
                true);
    }

    static Sample sample(long at, Object value) {
        Object held = value instanceof Integer small ? (Object) small.longValue() : value;
        return new Sample(at, held, value == null ? Quality.BAD : Quality.GOOD, null);
    }

    static Number increase(QueryResult.Bucket bucket) {
        return bucket.figures().get(ALL.indexOf(Aggregate.INCREASE));
    }

    Folding with(EdgeRule other, boolean useSummaries, Seam... known) {
        return new Folding(samples, traits, List.of(known), other, useSummaries);
    }

    QueryResult.Bucket whole() {
        return over(samples.get(0).at(), samples.get(samples.size() - 1).at()).get(0);
    }

    List<QueryResult.Bucket> over(long... edges) {
        var quarters = samples.stream()
                .collect(Collectors.groupingBy(one -> Quarter.startOf(one.at()), TreeMap::new, Collectors.toList()));
        long start = Quarter.startOf(edges[0]);
        for (long back = Quarter.MILLIS; ; back *= 2) {
            var aggregation = new Aggregation(
                    new Slots(edges, null),
                    rule,
                    new PointFacts(null, traits, new Holds.MaxGap(300_000, false), seams),
                    ALL,
                    count -> {});
            play(quarters.subMap(start - back, start).values(), aggregation);
            boolean exhausted = start - back <= quarters.firstKey();
            if (exhausted || aggregation.preparedness() >= 1) {
                play(quarters.tailMap(start).values(), aggregation);
                if (aggregation.end() || exhausted) {
                    return aggregation.finish(NOW);
                }
            }
        }
    }

    private void play(Collection<List<Sample>> quarters, Aggregation aggregation) {
        for (List<Sample> some : quarters) {
            Quarter quarter = Quarter.of(SampleColumns.of(some));
            boolean more = (summarized && aggregation.canUse(quarter))
                    ? quarter.play(aggregation)
                    : some.stream().allMatch(aggregation);
            if (!more) {
                return;
            }
        }
    }
}
