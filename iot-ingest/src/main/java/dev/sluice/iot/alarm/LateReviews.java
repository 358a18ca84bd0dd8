package dev.sluice.iot.alarm;

import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.history.PointHistories;
import dev.sluice.iot.history.Settling;
import dev.sluice.iot.pipeline.ingest.Shard;
import jakarta.annotation.PreDestroy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Has late values judged with the history around them, on a thread apart so that no alarm that is on time waits. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class LateReviews {

    private static final Logger log = LoggerFactory.getLogger(LateReviews.class);
    private static final int SPANS_AT_ONCE = 500;
    private static final int EPISODES_AT_ONCE = 20_000;

    private final LateSpans spans;
    private final PointHistories histories;
    private final Settling settling;
    private final JdbcClient jdbc;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("late-alarms"));

    LateReviews(LateSpans spans, PointHistories histories, Settling settling, JdbcClient jdbc) {
        this.spans = spans;
        this.histories = histories;
        this.settling = settling;
        this.jdbc = jdbc;
    }

    @PreDestroy
    void stop() {
        thread.shutdownNow();
    }

    /** One shard's part, used on its recorder's thread. */
    final class ShardReviews {
        private final int shard;
        private final ShardWatches watches;
        private final List<LateSpans.LateSpan> finished = new ArrayList<>();
        private @Nullable CompletableFuture<Map<ShardWatches.Review, LateReplay>> reading;
        private boolean mayHaveSpans = true;

        ShardReviews(Shard shard, ShardWatches watches) {
            this.shard = shard.index();
            this.watches = watches;
        }

        /** Takes in a reading that is done, or starts the next. */
        void advance(long consumed, Findings findings) {
            if (reading == null && mayHaveSpans && finished.isEmpty()) {
                start();
            } else if (reading != null && reading.isDone()) {
                reading.join().forEach((review, replay) -> {
                    if (watches.finishReview(review, replay, consumed, findings)) {
                        finished.add(review.span());
                    }
                });
                watches.endReviews();
                reading = null;
            }
        }

        boolean hasUnsaved() {
            return !finished.isEmpty() || !watches.late.isEmpty();
        }

        /** Joins the transaction that saves the watches and their alarms. */
        void save() {
            if (hasUnsaved()) {
                spans.finish(shard, finished);
                spans.note(shard, watches.late.take());
                finished.clear();
                mayHaveSpans = true;
            }
        }

        private void start() {
            List<LateSpans.LateSpan> taken = spans.take(shard, SPANS_AT_ONCE);
            if (taken.isEmpty()) {
                mayHaveSpans = spans.anyOf(shard);
                return;
            }
            Set<WatchKey> withAlarms = withAlarmsSince(taken);
            List<ShardWatches.Review> reviews =
                    watches.startReviews(taken, span -> withAlarms.contains(new WatchKey(span.rule(), span.point())));
            finished.addAll(taken);
            reviews.forEach(review -> finished.remove(review.span()));
            if (!reviews.isEmpty()) {
                reading = CompletableFuture.supplyAsync(() -> read(reviews), thread);
            }
        }
    }

    /** A normal value can only shorten or undo an alarm that had yet to clear. */
    private Set<WatchKey> withAlarmsSince(List<LateSpans.LateSpan> taken) {
        return WatchKey.bind(
                        jdbc.sql("""
  SELECT rule, point FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) AS late (rule, point, since)
  WHERE EXISTS (SELECT FROM alarms WHERE (rule_id, point_id) = (late.rule, late.point) AND (cleared_at IS NULL OR cleared_at >= since))"""),
                        taken.stream()
                                .map(span -> new WatchKey(span.rule(), span.point()))
                                .toList())
                .param(taken.stream().mapToLong(LateSpans.LateSpan::from).toArray())
                .query((row, n) -> new WatchKey(row.getLong(1), row.getLong(2)))
                .set();
    }

    /** The reviews that it leaves out are started again. */
    private Map<ShardWatches.Review, LateReplay> read(List<ShardWatches.Review> reviews) {
        var replays = new LinkedHashMap<ShardWatches.Review, LateReplay>();
        try {
            settling.awaitRecorded();
            int episodes = 0;
            for (int i = 0; i < reviews.size() && episodes < EPISODES_AT_ONCE; i++) {
                ShardWatches.Review review = reviews.get(i);
                LateSpans.LateSpan span = review.span();
                LateReplay replay = histories
                        .open(new long[] {span.point()}, span.from(), span.to() + 1, false)
                        .apply(span.point())
                        .read(span.from(), review::newReplay);
                replays.put(review, replay);
                episodes += replay.episodes().size();
            }
        } catch (RuntimeException e) {
            log.warn("Late values wait for history: {}", e.toString());
        }
        return replays;
    }
}
