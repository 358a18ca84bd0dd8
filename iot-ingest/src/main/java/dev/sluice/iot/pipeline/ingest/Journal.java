package dev.sluice.iot.pipeline.ingest;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.database.Connections;
import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * PostgreSQL's copy of the unfinished ingest entries. Writers share a commit, on a connection of their own. What PostgreSQL
 * doesn't take, for whatever reason, waits in this node's spool.
 */
@Component
public class Journal implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Journal.class);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
    private static final int MOST_WRITES_IN_A_COMMIT = 64;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(String source, int count, byte[] data) {}

    /** Completes with whether the rows were stored. */
    private record Write(List<Row> rows, CompletableFuture<Boolean> done) {}

    private final DatabaseWatch database;
    private final HikariDataSource reserved;
    private final JdbcClient writing;
    private final JdbcClient jdbc;
    private final Counter unjournaled;
    private final JournalSpool spool;
    private final BlockingQueue<Write> waiting = new LinkedBlockingQueue<>();
    private final ExecutorService writer = Executors.newSingleThreadExecutor(Threads.named("journal"));
    private volatile boolean refusing;

    Journal(HikariDataSource pool, JdbcClient jdbc, DatabaseWatch database, JournalSpool spool, MeterRegistry meters) {
        this.spool = spool;
        this.database = database;
        this.jdbc = jdbc;
        this.reserved = Connections.of(pool).reserve("journal", Duration.ofSeconds(2));
        this.writing = JdbcClient.create(reserved);
        this.unjournaled = meters.counter("sluice.values.unjournaled");
        database.countAsDownWhile(() -> refusing);
    }

    void requireRoom() {
        spool.requireRoom();
    }

    /** Returns once the rows are committed or on this node's disk, and otherwise throws. */
    void record(List<Row> rows) {
        if (rows.isEmpty()) {
            return;
        }
        boolean worthTrying = !database.isAway() && !refusing;
        if (!worthTrying || !store(rows)) {
            unjournaled.increment(rows.stream().mapToDouble(Row::count).sum());
            spool.add(rows);
        }
    }

    @Bean
    @ConditionalOnRole({Role.API, Role.POLLER})
    Loop journalCatchingUp() {
        return new Loop("journal-spool", this::catchUp);
    }

    /** With nothing spooled it still tries the table, or a refusal would stand for good. */
    private Duration catchUp() {
        if (refusing && spool.isEmpty()) {
            insert(List.of());
            refusing = false;
        }
        if (!spool.moveSome(this::insert)) {
            return Duration.ofSeconds(1);
        }
        refusing = false;
        return Duration.ZERO;
    }

    /** The sources of a shard's rows that follow {@code after}, oldest first. */
    List<String> sources(Shard shard, String after, int limit) {
        return jdbc.sql("SELECT source FROM ingest_journal WHERE source > ? AND source < ? ORDER BY source LIMIT ?")
                .params(after, shard.index() + ";", limit)
                .query((row, n) -> row.getString(1))
                .list();
    }

    /** When the oldest entry that could be appended again first arrived. */
    public OptionalLong oldestArrival() {
        return jdbc.sql("""
                SELECT oldest.source FROM generate_series(0, ?) AS shard, LATERAL (SELECT source FROM ingest_journal
                    WHERE source > shard || ':' AND source < shard || ';' ORDER BY source LIMIT 1) oldest""").param(Shard.ALL.size() - 1).query((row, n) -> row.getString(1)).list().stream()
                .mapToLong(Shard::timeOf)
                .min();
    }

    List<Row> read(List<String> sources) {
        return jdbc.sql("SELECT source, count, data FROM ingest_journal WHERE source = ANY (?) ORDER BY source")
                .param((Object) sources.toArray(String[]::new))
                .query((row, n) -> new Row(row.getString(1), row.getInt(2), row.getBytes(3)))
                .list();
    }

    void delete(List<String> sources) {
        jdbc.sql("DELETE FROM ingest_journal WHERE source = ANY (?)")
                .param((Object) sources.toArray(String[]::new))
                .update();
    }

    private boolean store(List<Row> rows) {
        var write = new Write(rows, new CompletableFuture<>());
        waiting.add(write);
        writer.execute(this::commitWaiting);
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (!write.done().isDone()) {
            if (database.isAway() || System.nanoTime() - deadline > 0) {
                waiting.remove(write);
                refusing = true;
                return false;
            }
            write.done()
                    .copy()
                    .completeOnTimeout(false, 100, TimeUnit.MILLISECONDS)
                    .join();
        }
        return write.done().join();
    }

    private void commitWaiting() {
        var writes = new ArrayList<Write>();
        if (waiting.drainTo(writes, MOST_WRITES_IN_A_COMMIT) == 0) {
            return;
        }
        List<Row> rows = writes.stream().flatMap(write -> write.rows().stream()).toList();
        // One failure may only be a connection that a restart has ended.
        boolean storedAtOnce = tryInsert(rows);
        boolean stored = storedAtOnce || tryInsert(rows);
        if (!stored) {
            refusing = true;
        }
        writes.forEach(write -> write.done().complete(stored));
    }

    private boolean tryInsert(List<Row> rows) {
        try {
            insert(rows);
            return true;
        } catch (RuntimeException e) {
            log.warn(
                    "The journal can't be written: {}",
                    NestedExceptionUtils.getMostSpecificCause(e).toString());
            return false;
        }
    }

    private void insert(List<Row> rows) {
        writing.sql(
                        "INSERT INTO ingest_journal SELECT * FROM unnest(?::text[], ?::int[], ?::bytea[]) ON CONFLICT DO NOTHING")
                .param((Object) rows.stream().map(Row::source).toArray(String[]::new))
                .param(rows.stream().mapToInt(Row::count).toArray())
                .param((Object) rows.stream().map(Row::data).toArray(byte[][]::new))
                .update();
    }

    @Override
    public void close() {
        writer.shutdown();
        reserved.close();
    }
}
