package dev.sluice.bulk.queue;

/**
 * A running group's stretch of scores in its resource's ready set. Within it jobs are in order of index.
 *
 * @param feed a number that no other running group of the partition has, below {@link #FEEDS}
 */
public record ScoreRange(String resourceKey, int feed) {

    /** With 24 bits for the index, scores stay exact as doubles. */
    public static final int FEEDS = 1 << 28;

    long score(int index) {
        return (long) feed << 24 | index;
    }

    String lowest() {
        return Long.toString(score(0));
    }

    String highest() {
        return Long.toString(score((1 << 24) - 1));
    }
}
