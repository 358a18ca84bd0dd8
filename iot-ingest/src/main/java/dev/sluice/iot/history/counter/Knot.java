package dev.sluice.iot.history.counter;

/**
 * A reading that a counter is judged by, and the step that led to it.
 *
 * @param usualRise NaN for a single step. Otherwise the step stands for many alike, of which this is the largest
 */
record Knot(long at, Number value, double usualRise) {
    static Knot single(long at, Number value) {
        return new Knot(at, value, Double.NaN);
    }

    boolean isSingle() {
        return Double.isNaN(usualRise);
    }
}
