package dev.sluice.iot.history.counter;

/**
 * How a counter rises around one of its steps.
 *
 * @param samples how many other rises this rests on. With none, {@code size} is the reading's last digit
 * @param size of a rise, which three in four don't pass
 * @param rate the same for each millisecond
 * @param recurring the third largest rise
 */
record Pace(int samples, double size, double rate, double recurring) {
    private static final int USUAL = 3;
    private static final int POSSIBLE = 100;

    double expected(long millis) {
        return Math.max(size, rate * (double) millis);
    }

    boolean isUsual(double rise, long millis) {
        return rise <= USUAL * expected(millis);
    }

    /** Whether the meter can have made it, as in a burst or a long gap. */
    boolean isPossible(double rise, long millis) {
        return samples == 0 || rise <= POSSIBLE * size + (USUAL + 1) * rate * (double) millis;
    }

    boolean recurs(double rise) {
        return rise <= USUAL * recurring;
    }

    /** A small fall, which is neither a restart nor the start of anything. */
    boolean isFlicker(double fall, double level) {
        return fall <= USUAL * size && fall <= Math.abs(level) / 10;
    }
}
