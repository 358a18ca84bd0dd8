package dev.sluice.bulk.item;

import java.util.Collection;

/** How many items have ended each way. */
public record Tally(int succeeded, int failed) {

    public static final Tally NONE = new Tally(0, 0);

    public static Tally of(Collection<Outcome> outcomes) {
        return new Tally(count(outcomes, ItemStatus.SUCCEEDED), count(outcomes, ItemStatus.FAILED));
    }

    public int total() {
        return succeeded + failed;
    }

    public Tally plus(Tally more) {
        return new Tally(succeeded + more.succeeded, failed + more.failed);
    }

    private static int count(Collection<Outcome> outcomes, ItemStatus status) {
        return (int)
                outcomes.stream().filter(outcome -> outcome.status() == status).count();
    }
}
