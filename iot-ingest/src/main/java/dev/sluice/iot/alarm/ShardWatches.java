package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The watches of one shard, in memory. It turns passes into findings and does no I/O. */
final class ShardWatches {

    private static final Logger log = LoggerFactory.getLogger(ShardWatches.class);

    /** After an interruption, pollers need this long to replay their spools and clients to send again. */
    private static final long GRACE = Duration.ofSeconds(15).toMillis();

    /** Values have entered the shard with no long break from {@code flowingSince} until {@code arrivedAt}. */
    private record Arrival(Sample sample, long arrivedAt, long flowingSince) {}

    private final Map<WatchKey, StoredWatch> watches;
    private final Map<PointId, List<WatchedPoint>> targets = new HashMap<>();
    private final Map<DeviceId, List<WatchedPoint>> byDevice = new HashMap<>();
    private final Set<Long> faulty = new HashSet<>();
    private long resumedAt;
    private long lastArrival;
    private long flowingSince;

    ShardWatches(Map<WatchKey, StoredWatch> stored) {
        this.watches = new HashMap<>(stored);
    }

    /** Follows a change of one device's rules or points: watches that are no longer wanted end, and their alarms clear. */
    void retarget(DeviceId device, List<WatchedPoint> wanted, long now, Findings findings) {
        Set<WatchKey> keys = wanted.stream().map(WatchedPoint::key).collect(Collectors.toSet());
        for (WatchedPoint old : requireNonNullElse(byDevice.remove(device), List.<WatchedPoint>of())) {
            targets.remove(old.point().id());
            if (!keys.contains(old.key())) {
                retire(old.key(), now, findings);
            }
        }
        if (!wanted.isEmpty()) {
            byDevice.put(device, wanted);
        }
        for (WatchedPoint target : wanted) {
            targets.computeIfAbsent(target.point().id(), point -> new ArrayList<>(1))
                    .add(target);
            StoredWatch held = watches.get(target.key());
            if (held != null && held.condition() != target.trigger().condition()) {
                retire(target.key(), now, findings);
            }
            // A point that never reports goes stale too, counted from now.
            if (target.trigger().condition() == Condition.STALE && !watches.containsKey(target.key())) {
                keep(target, Watch.begin(now), findings);
            }
            StoredWatch stored = watches.get(target.key());
            if (stored != null && stored.watch().isOutdatedBy(target.trigger())) {
                keep(target, stored.watch().withoutBreach(), findings);
            }
        }
    }

    /** Ends the stored watches whose rules or points went while nobody held the shard. Call it once every device is targeted. */
    void retireUntargeted(long now, Findings findings) {
        watches.keySet().stream()
                .filter(key -> targets.getOrDefault(new PointId(key.point()), List.of()).stream()
                        .noneMatch(target -> target.key().equals(key)))
                .toList()
                .forEach(key -> retire(key, now, findings));
    }

    void evaluate(Pass pass, Findings findings) {
        resumedAt = Math.max(resumedAt, pass.resumed() ? pass.now() : pass.fullAt());
        arrivalsOf(pass).forEach((point, arrivals) -> {
            arrivals.sort(Comparator.comparing(Arrival::sample, Sample.BY_TIME));
            targets.getOrDefault(point, List.of())
                    .forEach(target -> contain(target, () -> observe(target, arrivals, findings)));
        });
        for (List<WatchedPoint> ofPoint : targets.values()) {
            for (WatchedPoint target : ofPoint) {
                if (target.trigger().delay() > 0) {
                    passTime(target, pass.consumed(), findings);
                }
            }
        }
    }

    /** A fault with one rule and point must not stall the shard. */
    private void contain(WatchedPoint target, Runnable check) {
        try {
            check.run();
        } catch (RuntimeException e) {
            if (faulty.add(target.rule().id())) {
                log.error("The rule {} can't judge a value of {}", target.rule().name(), target.point(), e);
            }
        }
    }

    private Map<PointId, List<Arrival>> arrivalsOf(Pass pass) {
        var byPoint = new LinkedHashMap<PointId, List<Arrival>>();
        for (Pass.Entry entry : pass.entries()) {
            flowingSince = entry.arrivedAt() - lastArrival > GRACE ? entry.arrivedAt() : flowingSince;
            lastArrival = entry.arrivedAt();
            for (ValueBatch batch : entry.batches()) {
                ReadingColumns readings = batch.readings();
                for (int i = 0; i < readings.size() && byDevice.containsKey(batch.device()); i++) {
                    var point = new PointId(readings.point(i));
                    if (targets.containsKey(point)) {
                        byPoint.computeIfAbsent(point, any -> new ArrayList<>())
                                .add(new Arrival(readings.samples().get(i), entry.arrivedAt(), flowingSince));
                    }
                }
            }
        }
        return byPoint;
    }

    private void observe(WatchedPoint target, List<Arrival> arrivals, Findings findings) {
        StoredWatch stored = watches.get(target.key());
        Watch before = stored == null ? Watch.begin(0) : stored.watch();
        Watch watch = before;
        var late = new ArrayList<Sample>();
        for (Arrival arrival : arrivals) {
            Sample sample = arrival.sample();
            if (sample.at() > watch.watermark()) {
                if (endsASilence(target.trigger(), watch, arrival)) {
                    watch = watch.pass(target.trigger(), arrival.arrivedAt(), change -> findings.add(target, change));
                }
                watch = watch.observe(
                        target.trigger(), sample, arrival.arrivedAt(), change -> findings.add(target, change));
            } else if (sample.at() < watch.watermark()) {
                late.add(sample);
            }
        }
        if (!watch.equals(before)) {
            keep(target, watch, findings);
        }
        if (late.stream().anyMatch(sample -> target.trigger().judge(sample) == Trigger.Verdict.BREACH)) {
            findings.late.add(new Findings.LateSamples(target, late, watch.breachSince()));
        }
    }

    /** A silence inside a backlog is the point's own only if other values kept coming. Otherwise Sluice may have been deaf. */
    private static boolean endsASilence(Trigger trigger, Watch watch, Arrival arrival) {
        return trigger.condition() == Condition.STALE
                && arrival.sample().at() - trigger.delay() > watch.watermark()
                && arrival.arrivedAt() - Math.max(watch.arrivedAt(), arrival.flowingSince()) > trigger.delay() + GRACE;
    }

    private void passTime(WatchedPoint target, long consumed, Findings findings) {
        StoredWatch stored = watches.get(target.key());
        if (stored == null || (stored.watch().arrivedAt() < resumedAt && consumed < resumedAt + GRACE)) {
            return;
        }
        Watch watch = stored.watch().pass(target.trigger(), consumed, change -> findings.add(target, change));
        if (!watch.equals(stored.watch())) {
            keep(target, watch, findings);
        }
    }

    private void retire(WatchKey key, long now, Findings findings) {
        StoredWatch ended = watches.remove(key);
        if (ended == null) {
            return;
        }
        if (ended.watch().raisedAt() != null) {
            findings.cleared.put(key, now);
        }
        findings.retired.add(key);
    }

    private void keep(WatchedPoint target, Watch watch, Findings findings) {
        var stored = new StoredWatch(target.trigger().condition(), watch);
        watches.put(target.key(), stored);
        findings.changed.put(target.key(), stored);
    }
}
