package dev.sluice.iot.history.counter;

import java.util.BitSet;

/** Finds where readings fall so often that they don't look like a counter's at all. */
final class Restlessness {
    private static final int LEAST_FALLS = 3;
    private static final int CHANGES_FOR_A_FALL = 5;

    private Restlessness() {}

    static BitSet of(Steps steps) {
        int[] changes = new int[steps.count()];
        int[] falls = new int[steps.count()];
        for (int step = 1; step < steps.count(); step++) {
            changes[step] = changes[step - 1] + (steps.rise(step) == 0 ? 0 : 1);
            falls[step] = falls[step - 1] + (isOddFall(steps, step) ? 1 : 0);
        }
        var restless = new BitSet();
        for (int step = 1, from = 0, to = 0; step < steps.count(); step++) {
            while (steps.tick(step) - steps.tick(from) > Paces.REACH) {
                from++;
            }
            while (to + 1 < steps.count() && steps.tick(to + 1) - steps.tick(step) <= Paces.REACH) {
                to++;
            }
            int odd = falls[to] - falls[from];
            restless.set(step, odd >= LEAST_FALLS && CHANGES_FOR_A_FALL * odd >= changes[to] - changes[from]);
        }
        return restless;
    }

    /** Neither a flicker nor a fall to about 0. */
    private static boolean isOddFall(Steps steps, int step) {
        double before = Math.abs(steps.level(step - 1));
        return -steps.rise(step) > before / 1000
                && Math.abs(steps.level(step)) > before / 10
                && steps.seam(step) == null;
    }
}
