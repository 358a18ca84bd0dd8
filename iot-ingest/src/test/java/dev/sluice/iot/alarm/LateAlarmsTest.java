package dev.sluice.iot.alarm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.wire.Hours;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.Samples;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LateAlarmsTest {

    private static final PointId POINT = new PointId(1);
    private static final long NOW = 5_000_000;

    /** A shard with one rule on one point, its history, and the alarms that it would have recorded. */
    private static final class Rig {
        private final ShardWatches watches = new ShardWatches(Map.of());
        private final TreeMap<Long, Sample> history = new TreeMap<>();
        private final List<Amendments.Recorded> alarms = new ArrayList<>();
        private final Map<ShardWatches.Review, LateReplay> reading = new LinkedHashMap<>();
        private final Trigger trigger;

        Rig(Trigger trigger) {
            this.trigger = trigger;
            var rule = new AlarmRule(
                    1,
                    new Tenant(new TenantId(1), "acme"),
                    "r",
                    PointSelector.fromJson("[]"),
                    trigger,
                    Severity.INFO,
                    List.of(),
                    ZoneOffset.UTC,
                    null);
            watches.retarget(
                    new DeviceId(1),
                    List.of(new WatchedPoint(rule, new VisiblePoint(POINT, new DeviceId(1), "d", "p"))),
                    NOW,
                    new Findings());
        }

        void arrive(List<Sample> samples) {
            samples.forEach(sample -> history.putIfAbsent(sample.at(), sample));
            List<Reading> readings = samples.stream()
                    .map(sample -> new Reading(POINT, "p", sample.value(), sample.at(), sample.quality(), null))
                    .toList();
            var findings = new Findings();
            watches.evaluate(
                    new Pass(
                            List.of(new Pass.Entry(
                                    "1-0",
                                    "source",
                                    NOW,
                                    List.of(Samples.batch(1, List.of()).with(readings)),
                                    false)),
                            NOW,
                            NOW,
                            0,
                            0,
                            false),
                    findings);
            findings.cleared
                    .values()
                    .forEach(at -> alarms.replaceAll(alarm -> alarm.episode().isActive()
                            ? with(
                                    alarm,
                                    new Episode(
                                            alarm.episode().raisedAt(),
                                            Math.max(at, alarm.episode().raisedAt()),
                                            alarm.episode().value()))
                            : alarm));
            findings.raised.forEach(
                    alarm -> add(new Episode(alarm.raisedAt(), alarm.clearedAt(), alarm.value()), false));
        }

        /** Finishes the reviews that were started before, and starts the next. */
        void review() {
            var findings = new Findings();
            reading.forEach((review, replay) -> watches.finishReview(review, replay, NOW, findings));
            watches.endReviews();
            reading.clear();
            findings.replayed.forEach(one -> amend(one.replay()));
            List<LateSpans.LateSpan> spans = watches.late.take().stream()
                    .sorted(Comparator.comparingLong(LateSpans.LateSpan::from))
                    .toList();
            for (ShardWatches.Review review : watches.startReviews(
                    spans,
                    span -> alarms.stream().anyMatch(alarm -> alarm.episode().end() >= span.from()))) {
                LateReplay replay = review.newReplay();
                replay.take(SampleColumns.of(List.copyOf(history.values())), 0, history.size());
                reading.put(review, replay);
            }
        }

        List<Episode> episodes() {
            return alarms.stream()
                    .map(Amendments.Recorded::episode)
                    .sorted(Comparator.comparingLong(Episode::raisedAt))
                    .toList();
        }

        private void amend(LateReplay replay) {
            Amendments amendments = Amendments.of(
                    trigger,
                    replay,
                    alarms.stream()
                            .filter(alarm -> alarm.episode().end() > replay.since()
                                    && alarm.episode().raisedAt() < replay.until())
                            .sorted(Comparator.comparingLong(
                                    alarm -> alarm.episode().raisedAt()))
                            .toList());
            alarms.removeAll(amendments.withdrawn());
            alarms.replaceAll(alarm -> with(alarm, amendments.moved().getOrDefault(alarm, alarm.episode())));
            amendments.added().forEach(episode -> add(episode, true));
        }

        private void add(Episode episode, boolean late) {
            alarms.add(new Amendments.Recorded(UUID.randomUUID(), episode, late));
            assertThat(alarms).filteredOn(alarm -> alarm.episode().isActive()).hasSizeLessThan(2);
        }

        private static Amendments.Recorded with(Amendments.Recorded alarm, Episode episode) {
            return new Amendments.Recorded(alarm.id(), episode, alarm.late());
        }
    }

    @Property(seed = "35", tries = 5000)
    void valuesInAnyOrderGiveTheAlarmsThatTheyWouldInOrder(@ForAll long seed) {
        var random = new Random(seed);
        long step = List.of(1000L, 60_000L, 900_000L, 21_600_000L).get(random.nextInt(4));
        Hours hours = random.nextInt(4) == 0 ? new Hours("hours", "00:10-06:00", ZoneOffset.UTC) : null;
        var trigger = new Trigger(
                Condition.ABOVE, 5L, random.nextBoolean() ? 3.0 : null, random.nextInt(8) * step / 2, hours);
        List<Sample> samples = IntStream.range(0, 2 + random.nextInt(40))
                .mapToObj(n -> new Sample(
                        n * step,
                        (long) random.nextInt(14),
                        random.nextInt(10) == 0 ? Quality.BAD : Quality.GOOD,
                        null))
                .toList();
        var inOrder = new Rig(trigger);
        inOrder.arrive(samples);

        var pieces = new ArrayList<List<Sample>>();
        for (int from = 0, to; from < samples.size(); from = to) {
            to = Math.min(samples.size(), from + 1 + random.nextInt(8));
            pieces.add(samples.subList(Math.max(0, from - random.nextInt(2)), to));
        }
        Collections.shuffle(pieces, random);
        var shuffled = new Rig(trigger);
        for (List<Sample> piece : pieces) {
            shuffled.arrive(piece);
            if (random.nextBoolean()) {
                shuffled.review();
            }
        }
        shuffled.review();
        shuffled.review();

        assertThat(shuffled.episodes()).isEqualTo(inOrder.episodes());
    }

    @Test
    void aBreachThatIsStillThereWhenTheHoursBeginIsRaisedThen() {
        long hour = 3_600_000;
        var rig = new Rig(
                new Trigger(Condition.ABOVE, 5L, null, 0, new Hours("hours", "08:00-18:00", ZoneOffset.ofHours(1))));

        rig.arrive(List.of(
                Samples.good(hour, 9L),
                Samples.good(2 * hour, 0L),
                Samples.good(5 * hour, 8L),
                Samples.good(20 * hour, 0L)));

        assertThat(rig.episodes()).containsExactly(new Episode(7 * hour, 20 * hour, 8L));
    }
}
