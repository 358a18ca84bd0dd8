package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.wire.WireNames;
import java.time.Duration;

/** The consumer groups on the ingest streams. An entry is finished when all of them have acknowledged it. */
public enum PipelineStage {
    ROUTER(0),
    MIRROR(1500),
    HISTORY(500),
    ALARMS(250),
    ARCHIVE(1000);

    private final int paceMillis;

    PipelineStage(int paceMillis) {
        this.paceMillis = paceMillis;
    }

    /** The least time between two commits of a stage that keeps up, which is what makes its batches large. */
    Duration pace() {
        return Duration.ofMillis(paceMillis);
    }

    /** The mirror and the watermarks hold only each point's newest value, and one save of the archive covers all. */
    int mostPassesInACommit() {
        return this == ROUTER || this == HISTORY ? 1 : 10;
    }

    /** The router goes on through a database outage, during which no lease can be confirmed. */
    boolean needsDatabase() {
        return this != ROUTER;
    }

    String group() {
        return WireNames.of(this);
    }
}
