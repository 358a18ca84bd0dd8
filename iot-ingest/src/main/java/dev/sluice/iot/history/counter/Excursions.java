package dev.sluice.iot.history.counter;

import java.util.BitSet;
import java.util.stream.IntStream;

/** Finds the stretches of readings that leave a counter's track and come back to it. */
final class Excursions {
    /** How many ticks one may last. A reading that stands still takes none. */
    static final int HORIZON = 1536;

    /** Bounds the search among readings that are no counter's. */
    private static final int MOST_JOLTS = 2000;

    private static final int NONE = -1;

    private final Steps steps;
    private final CounterRules rules;
    private final Paces paces;
    private final BitSet strays = new BitSet();

    /** Knots that an excursion could span, if the reading had begun elsewhere. */
    private final BitSet spanned = new BitSet();

    Excursions(Steps steps, CounterRules rules) {
        this.steps = steps;
        this.rules = rules;
        this.paces = new Paces(steps, step -> rules.isEvidence(steps, step));
        int reach = 0;
        int nextFall = 0;
        for (int anchor = 0; steps.everFalls() && anchor + 1 < steps.count(); anchor++) {
            spanned.set(anchor, anchor < reach);
            while (nextFall <= anchor || (nextFall < steps.count() && steps.rise(nextFall) >= 0)) {
                nextFall++;
            }
            boolean fallsSoon = nextFall < steps.count() && steps.tick(nextFall) - steps.tick(anchor) <= HORIZON;
            int back = fallsSoon && mayDepart(anchor + 1) ? returnTo(anchor, paces.at(anchor + 1)) : NONE;
            reach = Math.max(reach, back);
            if (back != NONE && !strays.get(anchor)) {
                strays.set(anchor + 1, back);
            }
        }
    }

    boolean isStray(int knot) {
        return strays.get(knot);
    }

    /** Whether what it found from this knot on would be the same after any earlier readings. */
    boolean isCertainFrom(int knot) {
        int latest = knot;
        while (latest > 0 && (spanned.get(latest) || steps.tick(knot) - steps.tick(latest) < Paces.MARGIN)) {
            latest--;
        }
        return steps.tick(latest) >= HORIZON + Paces.MARGIN;
    }

    /** A reading that has kept falling is on no track. */
    private boolean mayDepart(int step) {
        boolean keptFalling = step > 3 && IntStream.rangeClosed(1, 3).allMatch(back -> steps.rise(step - back) < 0);
        return steps.rise(step) != 0 && steps.knot(step).isSingle() && steps.seam(step) == null && !keptFalling;
    }

    private boolean isJolt(int step, Pace pace) {
        double rise = steps.rise(step);
        return rise < 0
                ? !pace.isFlicker(-rise, steps.level(step - 1))
                : steps.knot(step).isSingle() && !pace.isUsual(rise, steps.millis(step - 1, step));
    }

    private int returnTo(int anchor, Pace pace) {
        int departure = anchor + 1;
        if (!isJolt(departure, pace)) {
            return NONE;
        }
        boolean falls = steps.rise(departure) < 0;
        boolean explained = falls
                && ((rules.resets() && rules.isRestart(steps, anchor, departure, pace))
                        || rules.wrap(steps, anchor, departure, pace).isPresent());
        int lastMove = NONE;
        boolean mayHaveReset = falls && explained;
        for (int step = departure + 1, jolts = 0; isWithinReach(anchor, step) && jolts < MOST_JOLTS; step++) {
            if (steps.rise(step) == 0) {
                continue;
            }
            boolean jolt = isJolt(step, pace);
            boolean moved = lastMove != NONE;
            mayHaveReset |= rules.resets()
                    && steps.rise(step) < 0
                    && pace.isUsual(steps.level(step), steps.millis(step - 1, step));
            if (mayHaveReset && (moved || (!falls && isPossible(departure, pace)))) {
                return NONE;
            }
            boolean goesOn = moved
                    && steps.between(lastMove, step) >= 0
                    && pace.isUsual(steps.between(lastMove, step), steps.millis(lastMove, step));
            boolean leapsBack = jolt ? !goesOn : falls && !explained && !moved;
            if (leapsBack && resumes(anchor, step, pace, moved, mayHaveReset)) {
                return step;
            }
            if ((goesOn || !jolt)
                    && steps.between(anchor, moved ? lastMove : step - 1) < 0
                    && steps.between(anchor, step) >= 0) {
                // It has counted its way past the old reading, so it is on a track of its own.
                return NONE;
            }
            lastMove = !jolt && steps.rise(step) > 0 ? step : lastMove;
            jolts += jolt ? 1 : 0;
        }
        return NONE;
    }

    private boolean isWithinReach(int anchor, int step) {
        return step < steps.count() && steps.seam(step) == null && steps.tick(step) - steps.tick(anchor) <= HORIZON;
    }

    /** Readings that went on counting are strays only between two jumps that the meter can't have made. */
    private boolean resumes(int anchor, int step, Pace pace, boolean moved, boolean mayHaveReset) {
        double resumed = steps.between(anchor, step);
        if (resumed < 0 || !isBeside(anchor + 1, anchor, step) || !isBeside(step - 1, anchor, step)) {
            return false;
        }
        long millis = steps.millis(anchor, step);
        if (moved) {
            boolean fits = resumed <= 1.1 * pace.expected(millis)
                    || (pace.isUsual(resumed, millis) && hasOneScale(anchor, step));
            return resumed > 0 && fits && !isPossible(anchor + 1, pace) && !isPossible(step, pace);
        }
        boolean isClear = !mayHaveReset || resumed < Math.abs(steps.rise(step)) / 10;
        return pace.isUsual(resumed, millis) || (isClear && pace.isPossible(resumed, millis));
    }

    /** As when a transformer's ratio was wrong for a while. */
    private boolean hasOneScale(int anchor, int step) {
        double change = steps.level(anchor + 1) / steps.level(anchor) * steps.level(step) / steps.level(step - 1);
        return Math.abs(change - 1) < 0.01;
    }

    private boolean isPossible(int step, Pace pace) {
        return pace.isPossible(Math.abs(steps.rise(step)), steps.millis(step - 1, step));
    }

    private boolean isBeside(int knot, int from, int to) {
        return steps.between(from, knot) < 0 || steps.between(to, knot) > 0;
    }
}
