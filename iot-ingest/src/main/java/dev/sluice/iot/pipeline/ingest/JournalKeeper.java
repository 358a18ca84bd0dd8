package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.loop.Loop;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * Keeps one shard's stream and the journal in step: a row goes once its entry is finished, and an entry that Redis lacks
 * is appended again. So no loss has to be noticed as such, however it came about.
 */
final class JournalKeeper implements Loop.Step {

    private static final Logger log = LoggerFactory.getLogger(JournalKeeper.class);
    private static final RedisScript<?> REVIEW = OwnedShard.script("review");
    private static final RedisScript<?> TRIM = OwnedShard.script("trim");
    private static final RedisScript<?> REWIND = OwnedShard.script("rewind");

    private static final int ROWS_AT_ONCE = 2000;
    private static final int RESTORED_AT_ONCE = 50;
    private static final Duration REST = Duration.ofSeconds(1);

    /** A writer's row reaches the journal a moment after its entry has reached the stream. */
    private static final long LATE_ROW_MILLIS = 5000;

    private record Review(
            long now,
            long finishedBefore,
            long position,
            long notedBefore,
            long limit,
            List<String> finished,
            List<String> missing) {}

    private final OwnedShard owned;
    private final Journal journal;
    private final ShardProgress progress;
    private final Appender appender;
    private final Runnable wentBack;
    private final FinishedTail tail = new FinishedTail();
    private String after;
    private long recordedBefore;
    private long oldestRowAt;
    private List<Long> noted = List.of();

    /** It first has the recorder go back to where PostgreSQL's record ends, so make it before that starts. */
    JournalKeeper(OwnedShard owned, Journal journal, ShardProgress progress, Appender appender, Runnable wentBack) {
        this.owned = owned;
        this.journal = journal;
        this.progress = progress;
        this.appender = appender;
        this.wentBack = wentBack;
        this.after = start();
        ShardProgress.Stored stored = progress.read(owned.shard());
        this.recordedBefore = stored.finishedBefore();
        owned.run(REWIND, List.of(stored.life(), recordedBefore));
    }

    @Override
    public Duration run() {
        try {
            return owned.lease().isCurrent() ? pass() : REST;
        } catch (LeaseLostException e) {
            return REST;
        }
    }

    private Duration pass() {
        List<String> sources = journal.sources(owned.shard(), after, ROWS_AT_ONCE);
        Review review = review(sources);
        if (after.equals(start())) {
            oldestRowAt = sources.isEmpty() ? Long.MAX_VALUE : Shard.timeOf(sources.get(0));
        }
        if (review.notedBefore() < recordedBefore) {
            wentBack.run();
            noted = List.of();
        }
        restore(review.missing());
        if (!review.finished().isEmpty() || review.finishedBefore() > recordedBefore) {
            if (!progress.finish(owned, review.finished(), review.finishedBefore())) {
                return REST;
            }
            recordedBefore = Math.max(recordedBefore, review.finishedBefore());
        }
        trim(review);
        boolean more = sources.size() == ROWS_AT_ONCE;
        after = more ? sources.get(sources.size() - 1) : start();
        return more ? REST.dividedBy(20) : REST;
    }

    private Review review(List<String> sources) {
        Lua.Row reply = owned.run(REVIEW, sources);
        return new Review(
                reply.number(0),
                reply.number(1),
                reply.number(2),
                reply.number(3),
                reply.number(4),
                reply.texts(5),
                reply.texts(6));
    }

    private void restore(List<String> missing) {
        if (!missing.isEmpty()) {
            log.warn(
                    "Redis has lost {} entries of ingest shard {}; appending them again from the journal",
                    missing.size(),
                    owned.shard().index());
        }
        for (int start = 0; start < missing.size(); start += RESTORED_AT_ONCE) {
            // Whatever the backlog. An entry that Redis holds after all is left out.
            appender.append(
                    new Appender.Sender(owned.shard(), null),
                    journal.read(missing.subList(start, Math.min(start + RESTORED_AT_ONCE, missing.size()))));
        }
    }

    private void trim(Review review) {
        long settledBefore = Math.max(0, Math.min(review.finishedBefore(), oldestRowAt) - LATE_ROW_MILLIS);
        tail.add(review.now(), review.finishedBefore(), review.position(), review.limit());
        List<Long> note = List.of(
                recordedBefore,
                review.position(),
                settledBefore,
                Math.min(tail.entriesFrom(), review.finishedBefore()),
                Math.min(tail.sourcesFrom(), review.finishedBefore()));
        if (!note.equals(noted)) {
            owned.run(TRIM, note);
            noted = note;
        }
    }

    private String start() {
        return owned.shard().index() + ":";
    }
}
