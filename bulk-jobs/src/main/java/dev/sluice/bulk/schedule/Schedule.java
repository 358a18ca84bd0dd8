package dev.sluice.bulk.schedule;

import dev.sluice.bulk.group.Priority;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.wire.CronTimes;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as it is stored, without its items.
 *
 * @param nextAt null while it is disabled
 * @param stoppedBecause why Sluice disabled it
 * @param source null if it has items of its own
 */
record Schedule(
        long id,
        Tenant tenant,
        String name,
        String action,
        String cron,
        String timeZone,
        Priority priority,
        Duration expireAfter,
        int itemCount,
        String savedBy,
        @Nullable Instant nextAt,
        @Nullable String stoppedBecause,
        @Nullable String source) {
    CronTimes times() {
        return CronTimes.parse(cron, timeZone);
    }
}
