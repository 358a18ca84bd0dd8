package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.edge.spool.Backlog;
import dev.sluice.iot.edge.spool.Spool;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.h2.mvstore.MVStoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** This node's disk as the second copy of entries that the journal can't take yet. It refuses entries rather than drop any. */
@Component
class JournalSpool implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(JournalSpool.class);

    private static final int VERSION = 1;
    private static final int BYTES_AT_ONCE = 4 << 20;

    private final Path file;
    private final long capacity;
    private volatile @Nullable Spool spool;

    JournalSpool(SluiceSettings sluice, ValueSettings values, MeterRegistry meters) {
        this.file = sluice.dataPath().resolve("journal.mv");
        this.capacity = 2 * values.maxIngestBacklog().toBytes();
        Gauge.builder("sluice.journal.spool.size", this::bytes)
                .baseUnit("bytes")
                .register(meters);
    }

    /** Asked before Redis is written, so that a full spool's refusal stores nothing. */
    void requireRoom() {
        if (bytes() >= capacity) {
            throw refusal();
        }
    }

    boolean isEmpty() {
        return bytes() == 0;
    }

    /** They are on disk when it returns. */
    void add(List<Journal.Row> rows) {
        try {
            working().add(rows.stream().map(JournalSpool::encode).toList());
        } catch (MVStoreException | UncheckedIOException e) {
            log.error("Values are refused, since neither PostgreSQL nor {} takes them: {}", file, e.toString());
            throw refusal();
        }
    }

    /** Gives the oldest rows to {@code journal}, and forgets them unless it throws. Returns whether there were any. */
    boolean moveSome(Consumer<List<Journal.Row>> journal) {
        if (spool == null && !Files.exists(file)) {
            return false;
        }
        Map<Long, byte[]> oldest = working().read(0, Long.MAX_VALUE, BYTES_AT_ONCE);
        if (oldest.isEmpty()) {
            return false;
        }
        journal.accept(Backlog.decode(oldest.values(), JournalSpool::decode));
        working().remove(oldest.keySet());
        working().commit();
        return true;
    }

    private long bytes() {
        Spool open = spool;
        return open == null ? 0 : open.bytes();
    }

    /** The file is made when it is first needed. The store closes itself when a write fails, as on a full disk. */
    private synchronized Spool working() {
        Spool open = spool;
        if (open == null || open.isBroken()) {
            open = Spool.open(file, Long.MAX_VALUE, entry -> 0);
            spool = open;
        }
        return open;
    }

    private static Problem refusal() {
        return Problem.unavailable(
                        "Neither PostgreSQL nor this node's disk can keep these values. Send them again later.")
                .retryAfter(Duration.ofSeconds(5));
    }

    private static byte[] encode(Journal.Row row) {
        return new ByteSink()
                .octet(VERSION)
                .text(row.source())
                .unsigned(row.count())
                .bytes(row.data())
                .toArray();
    }

    private static Journal.Row decode(byte[] entry) {
        var in = new ByteSource(entry);
        in.expectVersion(VERSION, "a spooled row of the journal");
        return new Journal.Row(in.text(), (int) in.unsigned(), in.bytes());
    }

    @Override
    public synchronized void close() {
        Optional.ofNullable(spool).ifPresent(Spool::close);
    }
}
