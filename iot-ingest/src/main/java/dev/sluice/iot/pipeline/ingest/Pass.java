package dev.sluice.iot.pipeline.ingest;

import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.ValueBatch;
import io.netty.util.collection.LongObjectHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Entries that follow each other in a shard. Times are on Redis's clock.
 *
 * @param consumed everything that entered the shard up to this time is in this pass or an earlier one
 * @param fullAt when the shard was last seen to refuse values, or 0
 * @param settledBefore no entry that first arrived before this time can come again
 * @param resumed whether this is the first pass after a takeover or a failure
 */
public record Pass(List<Entry> entries, long consumed, long now, long fullAt, long settledBefore, boolean resumed) {

    /**
     * One entry of the stream: the part of some polls or pushes that belongs to this shard.
     *
     * @param source names it for good, while {@code id} changes if it is lost and appended again
     * @param archived whether it is read again only because PostgreSQL went back in time
     */
    public record Entry(String id, String source, long arrivedAt, List<ValueBatch> batches, boolean archived) {

        private static final int BYTES_FOR_AN_ENTRY_OR_BATCH = 300;

        long heapBytes() {
            return BYTES_FOR_AN_ENTRY_OR_BATCH * (1L + batches.size())
                    + batches.stream()
                            .mapToLong(batch -> batch.readings().heapBytes())
                            .sum();
        }
    }

    /** The place of a point's newest sample so far. */
    private static final class Newest {
        SampleColumns samples;
        int place;

        Newest(SampleColumns samples, int place) {
            this.samples = samples;
            this.place = place;
        }
    }

    public Pass with(List<Entry> others) {
        return new Pass(others, consumed, now, fullAt, settledBefore, resumed);
    }

    /** See {@link IngestStreams#announceNewSettings()}. */
    public boolean announcesNewSettings() {
        return entries.stream().anyMatch(entry -> entry.batches().isEmpty());
    }

    public List<ValueBatch> batches() {
        return entries.stream().flatMap(entry -> entry.batches().stream()).toList();
    }

    /** The newest sample of each point. Of two with one time, that is the first. */
    public Map<PointId, Sample> newest() {
        var byPoint = new LongObjectHashMap<Newest>();
        for (ValueBatch batch : batches()) {
            SampleColumns samples = batch.readings().samples();
            for (int i = 0; i < samples.size(); i++) {
                Newest newest = byPoint.get(batch.readings().point(i));
                if (newest == null) {
                    byPoint.put(batch.readings().point(i), new Newest(samples, i));
                } else if (samples.at(i) > newest.samples.at(newest.place)) {
                    newest.samples = samples;
                    newest.place = i;
                }
            }
        }
        var samples = new LinkedHashMap<PointId, Sample>();
        byPoint.entries()
                .forEach(point -> samples.put(
                        new PointId(point.key()), point.value().samples.get(point.value().place)));
        return samples;
    }
}
