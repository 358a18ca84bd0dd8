package dev.sluice.iot.history.counter;

import dev.sluice.iot.history.Seam;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

/** Says of each of a counter's steps what it counted. What can't be explained counts nothing. */
final class Track {
    enum Verdict {
        COUNTED,
        STRAY,
        RESTART,
        BREAK
    }

    private static final long LONG_IDLE = Duration.ofDays(1).toMillis();

    /** A rise within this many times a neighbouring one needs no further proof. */
    private static final int ALIKE = 10;

    /** Fewer other rises than this say little about what the meter can do. */
    private static final int FEW = 4;

    private final Steps steps;
    private final CounterRules rules;
    private final Excursions excursions;
    private final Paces paces;
    private final Verdict[] verdicts;
    private final double[] counted;
    private final int[] previous;
    private final BitSet guessed = new BitSet();

    Track(Steps steps, CounterRules rules) {
        this.steps = steps;
        this.rules = rules;
        excursions = new Excursions(steps, rules);
        paces = new Paces(
                steps,
                step -> !excursions.isStray(step) && !excursions.isStray(step - 1) && rules.isEvidence(steps, step));
        verdicts = new Verdict[steps.count()];
        counted = new double[steps.count()];
        previous = new int[steps.count()];
        for (int step = 1, last = 0; step < steps.count(); step++) {
            previous[step] = last;
            verdicts[step] = excursions.isStray(step) ? Verdict.STRAY : judge(last, step);
            last = verdicts[step] == Verdict.STRAY ? last : step;
        }
    }

    Verdict verdict(int step) {
        return verdicts[step];
    }

    double counted(int step) {
        return counted[step];
    }

    /** The last knot on the track before this one. */
    int previous(int step) {
        return previous[step];
    }

    /** Whether it ends an excursion from a track that has never been seen to rise, and so may be no counter's. */
    boolean isGuess(int step) {
        return guessed.get(step);
    }

    boolean hasBreak() {
        return Arrays.asList(verdicts).contains(Verdict.BREAK);
    }

    boolean isCertainFrom(int knot) {
        return excursions.isCertainFrom(knot);
    }

    private Verdict judge(int from, int step) {
        double rise = steps.between(from, step);
        Seam seam = steps.seam(step);
        if (seam != null) {
            return seam instanceof Seam.FactorEdge edge ? acrossFactor(from, step, edge.ratio()) : Verdict.BREAK;
        }
        if (rise < 0) {
            return fall(from, step, paces.at(step));
        }
        if (excursions.isStray(step - 1)) {
            guessed.set(step, paces.at(step).samples() == 0);
        } else if (rise > 0
                && steps.knot(step).isSingle()
                && !hasLikeNeighbour(step)
                && !isPossible(step, paces.at(step))) {
            return Verdict.BREAK;
        }
        counted[step] = rise;
        return Verdict.COUNTED;
    }

    /** The factor has either joined the readings up, or has mended their pace and so torn them apart. */
    private Verdict acrossFactor(int from, int step, double ratio) {
        Pace pace = paces.at(step);
        OptionalDouble rise = DoubleStream.of(steps.between(from, step), steps.level(step) - ratio * steps.level(from))
                .filter(one -> one >= 0 && pace.isPossible(one, steps.millis(from, step)))
                .min();
        counted[step] = rise.orElse(0);
        return rise.isPresent() ? Verdict.COUNTED : fall(from, step, pace);
    }

    private Verdict fall(int from, int step, Pace pace) {
        double fall = steps.between(step, from);
        if (fall <= 0) {
            return Verdict.BREAK;
        }
        if (pace.isFlicker(fall, steps.level(from))) {
            return Verdict.STRAY;
        }
        OptionalDouble wrap = rules.wrap(steps, from, step, pace);
        if (wrap.isEmpty() && !rules.isRestart(steps, from, step, pace)) {
            return Verdict.BREAK;
        }
        counted[step] = wrap.orElse(steps.level(step));
        return Verdict.RESTART;
    }

    private boolean hasLikeNeighbour(int step) {
        return isLike(step, steps.change(step, -1)) || isLike(step, steps.change(step, 1));
    }

    /** A rise over a longer time vouches only for its share. */
    private boolean isLike(int step, int other) {
        if (other < 0 || excursions.isStray(other) || excursions.isStray(other - 1) || steps.seam(other) != null) {
            return false;
        }
        double share = steps.knot(other).isSingle()
                ? Math.min(
                        1, (double) steps.millis(step - 1, step) / (double) Math.max(1, steps.millis(other - 1, other)))
                : 1;
        return steps.rise(step) <= ALIKE * share * steps.size(other);
    }

    /** Another meter's reading seldom lies just above the old one, so a rise that is small beside the reading gets more credit. */
    private boolean isPossible(int step, Pace pace) {
        double rise = steps.rise(step);
        long idle = steps.at(step - 1) - steps.changedAt(step);
        if (pace.isPossible(rise - pace.rate() * (double) idle, steps.millis(step - 1, step))) {
            return true;
        }
        boolean isSmall = rise <= Math.abs(steps.level(step - 1)) / 10;
        return pace.recurs(rise) ? isSmall || rules.resets() : isSmall && (idle >= LONG_IDLE || pace.samples() < FEW);
    }
}
