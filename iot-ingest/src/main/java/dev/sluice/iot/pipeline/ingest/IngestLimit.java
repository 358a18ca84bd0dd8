package dev.sluice.iot.pipeline.ingest;

import dev.sluice.iot.value.ValueBatch;
import java.util.List;

/** Something beyond the ingest streams that can be too far behind to take more values. */
public interface IngestLimit {

    /** Throws a refusal that says when to try again. */
    void requireRoom(List<ValueBatch> batches);
}
