package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.history.LateSpans;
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
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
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

    /** A late span whose history is to be read, up to the watermark that its watch had. */
    record Review(WatchedPoint target, LateSpans.LateSpan span, long watermark) {
        LateReplay newReplay() {
            return new LateReplay(target.trigger(), span, watermark);
        }
    }

    final LateSpans.Gathering late = new LateSpans.Gathering();

    /** What has come on time for the watches that are under review. */
    private final Map<WatchKey, List<Sample>> sinceReview = new HashMap<>();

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
                .filter(key -> targetOf(key).isEmpty())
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
                if (target.trigger().waits()) {
                    passTime(target, pass.consumed(), findings);
                }
            }
        }
    }

    /** Leaves out the spans of watches that have ended. {@code touchesAlarm} says whether a recorded alarm could depend on one. */
    List<Review> startReviews(List<LateSpans.LateSpan> spans, Predicate<LateSpans.LateSpan> touchesAlarm) {
        var reviews = new ArrayList<Review>();
        for (LateSpans.LateSpan span : spans) {
            var key = new WatchKey(span.rule(), span.point());
            StoredWatch stored = watches.get(key);
            if (stored != null && (span.breach() || stored.watch().breachSince() != null || touchesAlarm.test(span))) {
                targetOf(key).ifPresent(target -> {
                    reviews.add(new Review(target, span, stored.watch().watermark()));
                    sinceReview.put(key, new ArrayList<>());
                });
            }
        }
        return reviews;
    }

    /** False if the rule has been edited since, so that the span needs another review. */
    boolean finishReview(Review review, LateReplay replay, long consumed, Findings findings) {
        WatchedPoint target = review.target();
        StoredWatch live = watches.get(target.key());
        if (live == null || !targetOf(target.key()).equals(Optional.of(target))) {
            return false;
        }
        sinceReview.getOrDefault(target.key(), List.of()).forEach(replay::follow);
        if (replay.isOpen()) {
            keep(target, replay.caughtUp(live.watch(), consumed), findings);
        }
        findings.replayed.add(new Findings.Replayed(target, replay));
        return true;
    }

    void endReviews() {
        sinceReview.clear();
    }

    private Optional<WatchedPoint> targetOf(WatchKey key) {
        return targets.getOrDefault(new PointId(key.point()), List.of()).stream()
                .filter(target -> target.key().equals(key))
                .findFirst();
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
        List<Sample> onTime = sinceReview.get(target.key());
        for (Arrival arrival : arrivals) {
            Sample sample = arrival.sample();
            if (sample.at() > watch.watermark()) {
                if (onTime != null) {
                    onTime.add(sample);
                }
                if (endsASilence(target.trigger(), watch, arrival)) {
                    watch = watch.pass(target.trigger(), arrival.arrivedAt(), change -> findings.add(target, change));
                }
                watch = watch.observe(
                        target.trigger(), sample, arrival.arrivedAt(), change -> findings.add(target, change));
            } else if (sample.at() < watch.watermark() && target.trigger().condition() != Condition.STALE) {
                boolean breach = target.trigger().judge(sample) == Trigger.Verdict.BREACH;
                late.add(new LateSpans.LateSpan(
                        target.rule().id(), target.point().id().value(), sample.at(), sample.at(), breach));
            }
        }
        if (!watch.equals(before)) {
            keep(target, watch, findings);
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
