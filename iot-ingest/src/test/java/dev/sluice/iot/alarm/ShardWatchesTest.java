package dev.sluice.iot.alarm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Samples;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardWatchesTest {

    /** Redis's clock, far from the measurement times, as with a backfill or a device whose clock is off. */
    private static final long NOW = 5_000_000;

    private static final long GRACE = 15_000;
    private static final PointId POINT = new PointId(1);

    /** A shard with one rule on one point, and the alarms that it would have recorded. */
    private static final class Rig {
        private final Map<WatchKey, StoredWatch> table = new HashMap<>();
        private final List<String> alarms = new ArrayList<>();
        private WatchedPoint target;
        private ShardWatches watches = new ShardWatches(Map.of());

        Rig(Condition condition, Object threshold, Double clearAt, long delay) {
            edit(condition, threshold, clearAt, delay);
        }

        void edit(Condition condition, Object threshold, Double clearAt, long delay) {
            var tenant = new Tenant(new TenantId(1), "acme");
            var rule = new AlarmRule(
                    1,
                    tenant,
                    "r",
                    PointSelector.fromJson("[]"),
                    new Trigger(condition, threshold, clearAt, delay, null),
                    Severity.INFO,
                    List.of(),
                    ZoneOffset.UTC,
                    null);
            target = new WatchedPoint(rule, new VisiblePoint(POINT, new DeviceId(1), "d", "p"));
            retarget(NOW);
        }

        void restart(long now) {
            watches = new ShardWatches(table);
            retarget(now);
            run(new Pass(List.of(), 0, now, 0, 0, true));
        }

        void arrive(long arrivedAt, Sample... samples) {
            List<Reading> readings = Stream.of(samples)
                    .map(sample -> new Reading(POINT, "p", sample.value(), sample.at(), sample.quality(), null))
                    .toList();
            var entry = new Pass.Entry(
                    "1-0",
                    "source",
                    arrivedAt,
                    List.of(Samples.batch(1, List.of()).with(readings)),
                    false);
            // Read an hour after it entered the stream.
            run(new Pass(List.of(entry), arrivedAt, arrivedAt + 3_600_000, 0, 0, false));
        }

        void idleUntil(long now) {
            run(new Pass(List.of(), now, now, 0, 0, false));
        }

        private void retarget(long now) {
            var findings = new Findings();
            watches.retarget(target.point().device(), List.of(target), now, findings);
            table.putAll(findings.changed);
        }

        private void run(Pass pass) {
            var findings = new Findings();
            watches.evaluate(pass, findings);
            table.putAll(findings.changed);
            findings.cleared.values().forEach(at -> alarms.set(alarms.size() - 1, alarms.get(alarms.size() - 1) + at));
            findings.raised.forEach(
                    alarm -> alarms.add(alarm.raisedAt() + "-" + Objects.toString(alarm.clearedAt(), "")));
        }
    }

    private static Sample at(long at, long value) {
        return Samples.good(at, value);
    }

    @Property(seed = "1", tries = 300)
    void passBoundariesRepeatsAndRestartsChangeNothing(
            @ForAll @Size(max = 40) List<@IntRange(max = 9) Integer> levels,
            @ForAll @IntRange(max = 4) int delay,
            @ForAll long seed) {
        Sample[] samples = IntStream.range(0, levels.size())
                .mapToObj(n -> at(1000L * n, levels.get(n)))
                .toArray(Sample[]::new);
        var whole = new Rig(Condition.ABOVE, 5L, 3.0, 1000L * delay);
        whole.arrive(NOW, samples);

        var pieces = new Rig(Condition.ABOVE, 5L, 3.0, 1000L * delay);
        var random = new Random(seed);
        for (int end = 1; end <= samples.length; end++) {
            pieces.arrive(NOW, Arrays.copyOfRange(samples, random.nextInt(end), end));
            if (random.nextBoolean()) {
                pieces.restart(NOW);
            }
        }

        assertThat(pieces.alarms).isEqualTo(whole.alarms);
    }

    @Test
    void aBreachMustLastForItsDelay() {
        var rig = new Rig(Condition.ABOVE, 5L, null, 3000);

        rig.arrive(NOW, at(0, 9), at(2000, 9), at(3000, 1), at(10_000, 9), at(12_000, 9), at(13_000, 9), at(14_000, 5));

        assertThat(rig.alarms).containsExactly("13000-14000");
    }

    @Test
    void aDelayRunsOnThePointsClockWhenNoValueComes() {
        var rig = new Rig(Condition.BELOW, 5L, null, 3000);
        rig.arrive(NOW, at(0, 1), at(1000, 1));

        rig.idleUntil(NOW + 1999);
        assertThat(rig.alarms).isEmpty();

        rig.idleUntil(NOW + 2000);
        assertThat(rig.alarms).containsExactly("3000-");
    }

    @Test
    void aBadValueNeitherRaisesNorClears() {
        var rig = new Rig(Condition.ABOVE, 5L, null, 0);

        rig.arrive(NOW, new Sample(1, 9L, Quality.BAD, null), at(2, 9), new Sample(3, 0L, Quality.BAD, null));

        assertThat(rig.alarms).containsExactly("2-");
    }

    @Test
    void equalsTellsNeighbouringStatusWordsApartAndTakesOneForTrue() {
        var word = new Rig(Condition.EQUALS, Long.MAX_VALUE, null, 0);
        word.arrive(NOW, at(1, Long.MAX_VALUE - 1), at(2, Long.MAX_VALUE));
        var flag = new Rig(Condition.EQUALS, true, null, 0);
        flag.arrive(NOW, Samples.good(1, 1.0), Samples.good(2, false), Samples.good(3, "true"));

        assertThat(word.alarms).containsExactly("2-");
        assertThat(flag.alarms).containsExactly("1-2");
    }

    @Test
    void ourOwnBacklogMakesNothingStale() {
        var rig = new Rig(Condition.STALE, null, null, 5000);

        LongStream.range(0, 20).forEach(second -> rig.arrive(NOW + 1000 * second, at(1000 * second, 1)));
        assertThat(rig.alarms).isEmpty();

        rig.idleUntil(NOW + 24_000);
        rig.arrive(NOW + 30_000, at(30_000, 1));
        assertThat(rig.alarms).containsExactly("24000-30000");
    }

    @Test
    void aShardThatRefusesValuesMakesNothingStale() {
        var rig = new Rig(Condition.STALE, null, null, 5000);
        rig.arrive(NOW, at(0, 1));

        rig.run(new Pass(List.of(), NOW + 60_000, NOW + 60_000, NOW + 50_000, 0, false));
        assertThat(rig.alarms).isEmpty();

        rig.idleUntil(NOW + 50_000 + GRACE);
        assertThat(rig.alarms).containsExactly("5000-");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSilenceInsideABacklogCountsIfOtherValuesKeptComing(boolean othersCame) {
        var rig = new Rig(Condition.STALE, null, null, 5000);
        rig.arrive(NOW, at(0, 1));
        rig.restart(NOW + 600_000);

        LongStream.range(1, othersCame ? 60 : 1).forEach(second -> rig.arrive(NOW + 1000 * second));
        rig.arrive(NOW + 60_000, at(60_000, 1));

        assertThat(rig.alarms).isEqualTo(othersCame ? List.of("5000-60000") : List.of());
    }

    @ParameterizedTest
    @ValueSource(longs = {85, 100})
    void aRunningDelayFollowsAnEditedThreshold(long threshold) {
        var rig = new Rig(Condition.ABOVE, 80L, null, 3000);
        rig.arrive(NOW, at(0, 90));

        rig.edit(Condition.ABOVE, threshold, null, 3000);
        rig.idleUntil(NOW + 4000);

        assertThat(rig.alarms).isEqualTo(threshold < 90 ? List.of("3000-") : List.of());
    }

    @Test
    void afterAnInterruptionSendersGetTimeToCatchUp() {
        var rig = new Rig(Condition.STALE, null, null, 5000);
        rig.arrive(NOW, at(0, 1));
        rig.restart(NOW + 60_000);

        rig.idleUntil(NOW + 60_000 + GRACE - 1);
        assertThat(rig.alarms).isEmpty();

        rig.idleUntil(NOW + 60_000 + GRACE);
        assertThat(rig.alarms).containsExactly("5000-");
    }
}
