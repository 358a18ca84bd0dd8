package dev.sluice.iot.pipeline.ingest;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.database.Connections;
import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.value.ValueBatch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * PostgreSQL's copy of the unfinished ingest entries. It is written on a connection of its own. What PostgreSQL
 * doesn't take, for whatever reason, waits in this node's spool.
 */
@Component
public class Journal implements IngestLimit, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Journal.class);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(String source, int count, byte[] data) {}

    private final DatabaseWatch database;
    private final HikariDataSource reserved;
    private final JdbcClient writing;
    private final JdbcClient jdbc;
    private final Counter unjournaled;
    private final JournalSpool spool;

    private volatile boolean refusing;

    Journal(HikariDataSource pool, JdbcClient jdbc, DatabaseWatch database, JournalSpool spool, MeterRegistry meters) {
        this.spool = spool;
        this.database = database;
        this.jdbc = jdbc;
        this.reserved = Connections.of(pool).impatient(LONGEST_WAIT).reserve("journal", Duration.ofSeconds(2));
        this.writing = JdbcClient.create(reserved);
        this.unjournaled = meters.counter("sluice.values.unjournaled");
        database.countAsDownWhile(() -> refusing);
    }

    @Override
    public void requireRoom(List<ValueBatch> batches) {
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
        // One failure may only be a connection that a restart has ended.
        boolean stored = tryInsert(rows) || (!database.isAway() && tryInsert(rows));
        if (!stored) {
            refusing = true;
        }
        return stored;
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

        reserved.close();
    }
}
