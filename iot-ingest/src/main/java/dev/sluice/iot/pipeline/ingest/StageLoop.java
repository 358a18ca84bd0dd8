package dev.sluice.iot.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.loop.Loop;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;

/** The consumer loop that every stage runs on each shard: read, commit, then one acknowledgement. */
final class StageLoop implements Loop.Step {

    interface Decoder {
        List<ValueBatch> decode(String id, String source, byte[] data);
    }

    /** Bounds a pass, and with it the heap, however long the backlog is. About 30,000 values. */
    private static final int PASS_BYTES = 640 * 1024;

    private static final byte[] NO_DATA = {};

    private final PipelineStage stage;
    private final Shard shard;
    private final Lease lease;
    private final GroupCursor cursor;
    private final Decoder decoder;
    private final Consumer<Pass> handler;
    private final List<String> unacknowledged = new ArrayList<>();
    private final StagePace pace;
    private boolean interrupted = true;

    StageLoop(
            PipelineStage stage,
            Shard shard,
            Lease lease,
            GroupCursor cursor,
            Decoder decoder,
            Consumer<Pass> handler) {
        this.stage = stage;
        this.shard = shard;
        this.lease = lease;
        this.cursor = cursor;
        this.decoder = decoder;
        this.handler = handler;
        this.pace = new StagePace(stage, System.nanoTime());
    }

    @Override
    public Duration run() {
        try {
            return pass();
        } catch (LeaseLostException e) {
            // The shard is about to be released.
            return Duration.ofMillis(250);
        }
    }

    private Duration pass() {
        boolean resumed = interrupted;
        interrupted = true;
        if (stage.needsDatabase() ? !lease.isCurrent() : lease.isLost()) {
            return Duration.ofMillis(250);
        }
        if (resumed) {
            unacknowledged.clear();
            acknowledge();
        }

        var records = new ArrayList<MapRecord<String, String, byte[]>>();
        boolean more = cursor.read(pace.mayBlock(), records);
        long started = System.nanoTime();
        while (more && sizeOf(records) < PASS_BYTES) {
            more = cursor.read(false, records);
        }

        if (!records.isEmpty()) {
            cursor.fence();
        }
        List<Pass.Entry> entries = records.stream().map(this::decode).toList();
        long consumed = more ? entries.get(entries.size() - 1).arrivedAt() : cursor.emptyAt();
        boolean continued = pace.continues(started, sizeOf(records), more);
        handler.accept(
                new Pass(entries, consumed, cursor.now(), cursor.fullAt(), cursor.settledBefore(), resumed, continued));

        entries.forEach(entry -> unacknowledged.add(entry.id()));
        boolean idle = unacknowledged.isEmpty();
        if (!continued && (!idle || cursor.isCheckDue())) {
            acknowledge();
        }
        interrupted = false;
        Duration rest = pace.interval().minusNanos(System.nanoTime() - started);
        return more || idle || rest.isNegative() ? Duration.ZERO : rest;
    }

    private void acknowledge() {
        cursor.acknowledge(unacknowledged);
        unacknowledged.clear();
    }

    private Pass.Entry decode(MapRecord<String, String, byte[]> record) {
        String id = record.getId().getValue();
        long arrivedAt = requireNonNull(record.getId().getTimestamp());
        byte[] stated = record.getValue().get("source");
        // Nodes of the first release give their entries no source.
        String source = stated == null ? shard.sourceAt(arrivedAt) + id : new String(stated, UTF_8);
        return new Pass.Entry(id, source, arrivedAt, decoder.decode(id, source, dataOf(record)));
    }

    private static int sizeOf(List<MapRecord<String, String, byte[]>> records) {
        return records.stream().mapToInt(record -> dataOf(record).length + 64).sum();
    }

    private static byte[] dataOf(MapRecord<String, String, byte[]> record) {
        return record.getValue().getOrDefault("data", NO_DATA);
    }
}
