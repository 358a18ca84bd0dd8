package dev.sluice.iot.history.counter;

import dev.sluice.iot.device.CounterKind;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How a counter of one kind may start again.
 *
 * @param wrapsAt 0 if it isn't stated
 * @param assumed whether the kind is only being tried, for a point that states none
 */
record CounterRules(CounterKind kind, double wrapsAt, boolean assumed) {
    /** Where counters wrap: after their digits, or at 16 or 32 bits with up to three decimal places. */
    private static final double[] TOPS = DoubleStream.concat(
                    IntStream.rangeClosed(3, 12).mapToDouble(digits -> Math.pow(10, digits)),
                    DoubleStream.of(1, 10, 100, 1000).flatMap(scale -> DoubleStream.of(0x1p16 / scale, 0x1p32 / scale)))
            .sorted()
            .toArray();

    /** Where starting again is routine, the step across it may be this many times the usual one. */
    private static final int ROUTINE = 10;

    /** A total that resets within a step of a round number, after so many steps, would be too great a coincidence. */
    private static final int STEPS_TO_A_SURE_WRAP = 1000;

    boolean resets() {
        return kind == CounterKind.RESETTING;
    }

    /** What it counted across the top, if the fall between these knots is a wrap. */
    OptionalDouble wrap(Steps steps, int from, int to, Pace pace) {
        double expected = pace.expected(steps.millis(from, to));
        double old = steps.level(from);
        double top = wrapsAt > 0
                ? wrapsAt
                : DoubleStream.of(TOPS).filter(one -> one > old).findFirst().orElse(Double.MAX_VALUE);
        double counted = top - old + steps.level(to);
        boolean fits = wrapsAt > 0 ? pace.samples() == 0 || counted <= ROUTINE * expected : counted <= 1.5 * expected;
        boolean mayWrap = !resets() || (assumed && top >= STEPS_TO_A_SURE_WRAP * expected);
        return fits && mayWrap && old <= top && steps.level(to) >= 0
                ? OptionalDouble.of(counted)
                : OptionalDouble.empty();
    }

    /** Whether it can have counted up to the later knot from 0. */
    boolean isRestart(Steps steps, int from, int to, Pace pace) {
        double level = steps.level(to);
        long millis = steps.millis(from, to);
        return level >= 0
                && (resets()
                        ? pace.samples() == 0 || level <= ROUTINE * pace.expected(millis)
                        : pace.isUsual(level, millis));
    }

    /** Whether a rise says something about the pace, and isn't one flank of a stray. */
    boolean isEvidence(Steps steps, int step) {
        int next = steps.change(step, 1);
        if (resets()) {
            return !undoes(steps, next, step) || steps.level(next) <= 0 || steps.level(next) < steps.level(step - 1);
        }
        return !undoes(steps, next, step) && !undoes(steps, steps.change(step, -1), step);
    }

    private static boolean undoes(Steps steps, int fall, int rise) {
        return fall > 0 && Math.abs(steps.rise(fall) + steps.rise(rise)) <= steps.rise(rise) / 4;
    }
}
