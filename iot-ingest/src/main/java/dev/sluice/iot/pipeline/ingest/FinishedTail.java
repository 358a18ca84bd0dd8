package dev.sluice.iot.pipeline.ingest;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Decides how many finished entries a shard keeps. They are what a PostgreSQL replica that lagged is caught up from, so
 * they stay for a minute, within an eighth of the shard's limit.
 */
final class FinishedTail {

    static final long KEPT_MILLIS = 60_000;

    /** At the time {@code at}, the stream was finished up to {@code before}, which lay at the byte {@code position}. */
    private record Mark(long at, long before, long position) {}

    private final Deque<Mark> marks = new ArrayDeque<>();
    private long entriesFrom;
    private long sourcesFrom;

    void add(long now, long finishedBefore, long position, long shardLimit) {
        marks.add(new Mark(now, finishedBefore, position));
        while (now - marks.element().at() >= KEPT_MILLIS) {
            sourcesFrom = marks.remove().before();
        }
        Mark oldestThatFits = marks.stream()
                .filter(mark -> position - mark.position() <= shardLimit / 8)
                .findFirst()
                .orElseThrow();
        entriesFrom = oldestThatFits.equals(marks.element()) ? sourcesFrom : oldestThatFits.before();
    }

    long entriesFrom() {
        return entriesFrom;
    }

    /** Sources are small, and show that a journal row which came late is finished. */
    long sourcesFrom() {
        return sourcesFrom;
    }
}
