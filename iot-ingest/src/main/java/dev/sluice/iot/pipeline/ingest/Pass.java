package dev.sluice.iot.pipeline.ingest;

import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueBatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one turn of the consumer loop read from a shard. Times are on Redis's clock.
 *
 * @param consumed everything that entered the shard up to this time is in this pass or an earlier one
 * @param fullAt when the shard was last seen to refuse values, or 0
 * @param settledBefore no entry that first arrived before this time can come again
 * @param resumed whether this is the first pass after a takeover or a failure
 * @param continued whether it is acknowledged only with a later pass, so that the stage may put off its commit
 */
public record Pass(
        List<Entry> entries,
        long consumed,
        long now,
        long fullAt,
        long settledBefore,
        boolean resumed,
        boolean continued) {

    /**
     * One entry of the stream: the part of a poll or a push that belongs to this shard.
     *
     * @param source names it for good, while {@code id} changes if it is lost and appended again
     */
    public record Entry(String id, String source, long arrivedAt, List<ValueBatch> batches) {}

    /** See {@link IngestStreams#announceNewSettings()}. */
    public boolean announcesNewSettings() {
        return entries.stream().anyMatch(entry -> entry.batches().isEmpty());
    }

    public List<ValueBatch> batches() {
        return entries.stream().flatMap(entry -> entry.batches().stream()).toList();
    }

    /** The newest sample of each point. */
    public Map<PointId, Sample> newest() {
        var newest = new LinkedHashMap<PointId, Sample>();
        for (ValueBatch batch : batches()) {
            for (Reading reading : batch.readings()) {
                newest.merge(reading.point(), reading.sample(), Sample::orNewer);
            }
        }
        return newest;
    }
}
