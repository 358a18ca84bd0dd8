package dev.sluice.iot.pipeline.ingest;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a shard once for all the stages that write to PostgreSQL. Alarms see each pass at once. The others get what has gathered,
 * on the writer's thread, so that a slow or locked table holds up no alarm until the memory for gathering is full.
 */
final class RecordingReader extends ShardReader {

    private static final Duration READ_EVERY = Duration.ofMillis(250);

    /** A little under four reads. */
    private static final Duration WRITE_EVERY = Duration.ofMillis(900);

    /** About 100,000 values. */
    private static final int MOST_GATHERED_BYTES = 4 << 20;

    private final OwnedShard owned;
    private final ValueWatcher.OfShard alarms;
    private final PassWriter writer;

    private final List<Pass.Entry> gathered = new ArrayList<>();
    private long gatheredBytes;
    private PassWriter.@Nullable Write writing;
    private long nextWriteAt = System.nanoTime();

    RecordingReader(OwnedShard owned, IngestDeadLetters deadLetters, ValueWatcher alarms, PassWriter writer) {
        super(new GroupCursor(owned, PipelineStage.HISTORY.group(), deadLetters));
        this.owned = owned;
        this.alarms = alarms.open(owned.shard(), owned.lease());
        this.writer = writer;
    }

    @Override
    boolean mayRead() {
        return owned.lease().isCurrent();
    }

    @Override
    void restart() {
        gathered.clear();
        gatheredBytes = 0;
        writing = null;
        super.restart();
    }

    @Override
    Duration readOnce() {
        if (writing != null && writing.isDone()) {
            acknowledge(writing.pass());
        }
        if (writing != null && isFull()) {
            return READ_EVERY;
        }
        boolean idle = writing == null && gathered.isEmpty();
        Pass pass = cursor.next(idle);
        if (!pass.entries().isEmpty()) {
            cursor.fence();
        }
        alarms.accept(pass);
        gathered.addAll(pass.entries());
        gatheredBytes +=
                pass.entries().stream().mapToLong(Pass.Entry::heapBytes).sum();
        if (gathered.isEmpty() && writing == null) {
            alarms.save();
            return Duration.ZERO;
        }
        if (writing == null && (isFull() || System.nanoTime() - nextWriteAt >= 0)) {
            write(pass);
        }
        return cursor.hasMore() ? Duration.ZERO : READ_EVERY;
    }

    private boolean isFull() {
        return gatheredBytes >= MOST_GATHERED_BYTES;
    }

    private void write(Pass last) {
        writing = writer.start(last.with(List.copyOf(gathered)));
        nextWriteAt = System.nanoTime() + WRITE_EVERY.toNanos();
        gathered.clear();
        gatheredBytes = 0;
    }

    private void acknowledge(Pass written) {
        alarms.save();
        cursor.acknowledge(written.entries());
        writing = null;
    }
}
