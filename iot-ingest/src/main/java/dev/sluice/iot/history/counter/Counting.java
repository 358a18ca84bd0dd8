package dev.sluice.iot.history.counter;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.CounterKind;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.history.Quarter;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.history.Totals;
import dev.sluice.iot.value.Sample;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * Works out what a counter counted. Each verdict rests on a bounded stretch of readings around its step, and this asks for all of
 * them, so none depends on the range or on the buckets. A point that states no kind is read as both, and is in doubt where they differ.
 */
public final class Counting {
    private static final int TICKS_AFTER = Excursions.HORIZON + Paces.MARGIN;
    private static final int TICKS_BEFORE = TICKS_AFTER + Paces.MARGIN + 100;
    private static final double ROUNDING = 1e-9;

    private final long from;
    private final long to;
    private final CounterRules rules;
    private final List<Seam> seams;
    private final Knots knots;

    public Counting(long[] edges, PointTraits traits, List<Seam> seams) {
        this.from = edges[0];
        this.to = edges[edges.length - 1];
        this.rules = new CounterRules(
                requireNonNullElse(traits.counter(), CounterKind.LIFETIME),
                traits.wrapsAt() == null ? 0 : traits.wrapsAt().doubleValue(),
                !isDeclared(traits));
        this.seams = seams;
        this.knots = new Knots(edges, seams);
    }

    public static boolean isDeclared(PointTraits traits) {
        return traits.counter() != null || traits.wrapsAt() != null;
    }

    /** {@code sample} has a number. */
    public void add(Sample sample) {
        knots.add(sample);
    }

    public boolean canUse(long quarterStart, Quarter.Middle middle) {
        return middle.steady() && !knots.hasSeamNear(quarterStart);
    }

    public void add(Quarter.Middle middle) {
        knots.add(middle);
    }

    /** The share that it has of the readings that it needs from before the range. */
    public double preparedness() {
        return (double) knots.ticksBefore() / TICKS_BEFORE;
    }

    public boolean wantsMore() {
        return knots.ticksAfter() <= TICKS_AFTER;
    }

    /** False if readings before its first could change what it has entered. */
    public boolean enter(Ledger ledger) {
        var steps = new Steps(knots.end(), seams);
        if (steps.count() == 0) {
            return true;
        }
        var track = new Track(steps, rules);
        int first = Math.max(1, steps.firstFrom(from + 1));
        for (int step = first; step < steps.count() && steps.at(track.previous(step)) < to; step++) {
            enter(steps, track, step, ledger);
        }
        boolean certain = track.isCertainFrom(first - 1);
        // The two kinds differ only about falls and breaks.
        if (!rules.assumed() || !(steps.everFalls() || track.hasBreak())) {
            return certain;
        }
        var other = new Track(steps, new CounterRules(CounterKind.RESETTING, 0, true));
        BitSet restless = Restlessness.of(steps);
        for (int step = first; step < steps.count(); step++) {
            boolean differ = Math.abs(track.counted(step) - other.counted(step)) > ROUNDING * track.counted(step);
            if (differ || restless.get(step) || track.isGuess(step)) {
                ledger.doubt(steps.at(Math.min(track.previous(step), other.previous(step))), steps.at(step));
            }
        }
        return certain && other.isCertainFrom(first - 1);
    }

    private void enter(Steps steps, Track track, int step, Ledger ledger) {
        int previous = track.previous(step);
        Track.Verdict verdict = track.verdict(step);
        if (verdict == Track.Verdict.STRAY || previous != step - 1) {
            ledger.strays(steps.at(step - 1), steps.at(step));
        }
        if (verdict == Track.Verdict.RESTART) {
            ledger.restart(steps.at(step));
        } else if (verdict == Track.Verdict.BREAK) {
            ledger.uncountedJump(steps.at(step));
        }
        if (track.counted(step) > 0) {
            share(steps, previous, step, track.counted(step), ledger);
        }
    }

    /** A step that stands for many is cut at the readings beside the buckets' edges. */
    private void share(Steps steps, int previous, int step, double amount, Ledger ledger) {
        double reading = steps.knot(step).value() instanceof Double
                ? Math.max(Math.abs(steps.level(step)), Math.abs(steps.level(previous)))
                : 0;
        long since = steps.at(previous);
        double entered = 0;
        if (!steps.knot(step).isSingle() && !knots.besideEdges().isEmpty()) {
            for (Map.Entry<Long, Number> within : knots.besideEdges()
                    .subMap(steps.at(step - 1), false, steps.at(step), false)
                    .entrySet()) {
                double soFar = Math.min(
                        amount,
                        Math.max(
                                entered,
                                Totals.difference(
                                        within.getValue(), steps.knot(previous).value())));
                ledger.count(since, within.getKey(), soFar - entered, reading);
                since = within.getKey();
                entered = soFar;
            }
        }
        ledger.count(since, steps.at(step), amount - entered, reading);
    }
}
