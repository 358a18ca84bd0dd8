package dev.sluice.iot.spool;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueBatchCodec;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The batches that wait on disk. Whatever it cannot keep is counted and logged, and never stops the poller. */
final class Backlog implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Backlog.class);
    private static final int REPLAY_BYTES = 256 << 10;
    private static final long WARN_EVERY = TimeUnit.MINUTES.toNanos(1);

    private final Path file;
    private final long capacity;
    private final Counter dropped;
    private volatile Spool spool;
    private long warnedAt = System.nanoTime() - WARN_EVERY;

    Backlog(Path file, long capacity, MeterRegistry registry) throws IOException {
        this.file = file;
        this.capacity = capacity;
        this.dropped = registry.counter("sluice.spool.dropped");
        Files.createDirectories(requireNonNull(file.getParent()));
        this.spool = open(file, capacity);
        Gauge.builder("sluice.spool.size", () -> spool.bytes())
                .baseUnit("bytes")
                .register(registry);
    }

    private static Spool open(Path file, long capacity) throws IOException {
        try {
            return new Spool(file, capacity);
        } catch (MVStoreException e) {
            if (e.getErrorCode() == DataUtils.ERROR_FILE_LOCKED) {
                throw new IllegalStateException(
                        "Another poller is using " + file + ". Give each node its own SLUICE_DATA_DIR.");
            }
            Path aside = Files.move(
                    file, file.resolveSibling(file.getFileName() + ".damaged"), StandardCopyOption.REPLACE_EXISTING);
            log.error("The spool cannot be read, and was moved to {}. The values in it are lost.", aside, e);
            return new Spool(file, capacity);
        }
    }

    boolean isEmpty() {
        return spool.bytes() == 0;
    }

    void add(List<ValueBatch> batches) {
        if (batches.isEmpty()) {
            return;
        }
        try {
            count(
                    decode(working()
                            .add(batches.stream().map(ValueBatchCodec::encode).toList())),
                    "The spool is full");
        } catch (MVStoreException e) {
            count(batches, "The spool cannot be written (" + e.getMessage() + ")");
        }
    }

    /** Hands over the oldest batches, and forgets them unless {@code target} throws. */
    void replay(Consumer<List<ValueBatch>> target) {
        Map<Long, byte[]> oldest = working().oldest(REPLAY_BYTES);
        target.accept(decode(oldest.values()));
        spool.remove(oldest.keySet());
    }

    /** The store closes itself when a write fails, as on a full disk. */
    private synchronized Spool working() {
        if (spool.isBroken()) {
            spool = new Spool(file, capacity);
        }
        return spool;
    }

    private List<ValueBatch> decode(Collection<byte[]> entries) {
        var batches = new ArrayList<ValueBatch>();
        for (byte[] entry : entries) {
            try {
                batches.add(ValueBatchCodec.decode(entry));
            } catch (IllegalArgumentException e) {
                log.error("Skipping a damaged entry of the spool: {}", e.getMessage());
            }
        }
        return batches;
    }

    private synchronized void count(List<ValueBatch> lost, String why) {
        dropped.increment(
                lost.stream().mapToInt(batch -> batch.readings().size()).sum());
        if (!lost.isEmpty() && System.nanoTime() - warnedAt >= WARN_EVERY) {
            warnedAt = System.nanoTime();
            log.warn(
                    "{}: {} values have been dropped so far, now those of {}",
                    why,
                    (long) dropped.count(),
                    Instant.ofEpochMilli(lost.get(0).readings().get(0).at()));
        }
    }

    @Override
    public void close() {
        spool.close();
    }
}
