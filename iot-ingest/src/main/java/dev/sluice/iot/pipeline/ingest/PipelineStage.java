package dev.sluice.iot.pipeline.ingest;

/** What is done with each value. An entry is finished when both readers have acknowledged it. */
public enum PipelineStage {
    ROUTER,
    MIRROR,
    HISTORY,
    ALARMS,
    ARCHIVE;

    /** The consumer group that reads for it. */
    String group() {
        return this == ROUTER ? "router" : "recorder";
    }
}
