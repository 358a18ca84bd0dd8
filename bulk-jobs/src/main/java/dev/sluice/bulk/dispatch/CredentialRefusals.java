package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.action.ItemResult;
import java.util.List;

/** Notices that a group's credentials are refused, so that it probes instead of sending every item, and then pauses itself. */
final class CredentialRefusals {
    static final long PROBE_EVERY_MILLIS = 1000;
    static final long PATIENCE_MILLIS = 3000;
    private static final int IN_A_ROW = 3;

    private volatile int streak;
    private volatile long lastAt;
    private long since;

    static boolean isRefusal(List<ItemResult> results) {
        return results.stream().anyMatch(result -> result.kind() == ItemResult.Kind.UNAUTHORIZED);
    }

    /** Returns whether it is time to pause. */
    synchronized boolean record(List<ItemResult> results, long now) {
        if (!isRefusal(results)) {
            streak = 0;
            return false;
        }
        lastAt = now;
        since = streak == 0 ? now : since;
        streak = Math.min(streak + 1, IN_A_ROW);
        boolean lasting = isRefusing() && now - since >= PATIENCE_MILLIS;
        // A group that is resumed at once gets the same patience again.
        since = lasting ? now : since;
        return lasting;
    }

    boolean isRefusing() {
        return streak >= IN_A_ROW;
    }

    boolean isProbeDue(long now) {
        return now - lastAt >= PROBE_EVERY_MILLIS;
    }
}
