package dev.sluice.iot.subscription.durable;

import dev.sluice.iot.pipeline.ingest.Lua;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Values that a group has lost: how many, and the measurement times that they span. */
record Gap(Instant from, Instant to, long count) {

    static @Nullable Gap of(Lua.Row row) {
        return row.cells().isEmpty()
                ? null
                : new Gap(Instant.ofEpochMilli(row.number(0)), Instant.ofEpochMilli(row.number(1)), row.number(2));
    }
}
