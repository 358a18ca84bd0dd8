package dev.sluice.iot.subscription.durable;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** PostgreSQL's copy of the subscriptions' streams, which reaches further back than they do. */
@Repository
@ConditionalOnRole({Role.API, Role.PIPELINE})
class Archive {

    /** A row without its entries. */
    record Stretch(long endOffset, long appendedAt, long measuredFrom, long measuredTo, long bytes) {}

    /** Consecutive entries. */
    record NewRow(SubscriptionId id, List<StreamEntry> entries) {

        LongStream all(String field) {
            return entries.stream().mapToLong(entry -> entry.number(field));
        }
    }

    private static final int ROWS_AT_ONCE = 64;
    private static final int PACKED_BYTES_AT_ONCE = 128 * 1024;

    private final JdbcClient jdbc;

    Archive(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** {@code added} hears the bytes of each row that was not there before. */
    void add(List<NewRow> rows, BiConsumer<SubscriptionId, Long> added) {
        jdbc.sql("""
                INSERT INTO subscription_archive
                SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[])
                ON CONFLICT DO NOTHING RETURNING subscription_id, length(data)""")
                .params(Stream.<ToLongFunction<NewRow>>of(
                                row -> row.id().value(),
                                row -> row.entries().get(0).offset(),
                                row -> StreamEntry.last(row.entries()).endOffset(),
                                row -> StreamEntry.last(row.entries()).appendedAt(),
                                row -> row.all("from").min().orElseThrow(),
                                row -> row.all("to").max().orElseThrow())
                        .map(column -> rows.stream().mapToLong(column).toArray())
                        .toList())
                .param((Object) rows.stream()
                        .map(row -> StreamEntry.encode(row.entries()))
                        .toArray(byte[][]::new))
                .query(row -> {
                    added.accept(new SubscriptionId(row.getLong(1)), row.getLong(2));
                });
    }

    /** Entries from an offset on, which unpack to a megabyte or two; empty at the end. */
    List<StreamEntry> read(SubscriptionId id, long offset) {
        return jdbc
                .sql("""
                SELECT data FROM (
                    SELECT end_offset, data, sum(length(data)) OVER (ORDER BY end_offset) - length(data) AS bytes_before,
                        row_number() OVER (ORDER BY end_offset) AS place
                    FROM subscription_archive WHERE subscription_id = :id AND end_offset > :offset ORDER BY end_offset LIMIT :rows) next
                WHERE place = 1 OR (bytes_before < :bytes AND end_offset - :offset < 20000) ORDER BY end_offset""")
                .param("id", id.value())
                .param("offset", offset)
                .param("rows", ROWS_AT_ONCE)
                .param("bytes", PACKED_BYTES_AT_ONCE)
                .query((row, n) -> StreamEntry.decode(row.getBytes(1)))
                .list()
                .stream()
                .flatMap(List::stream)
                .filter(entry -> entry.offset() >= offset)
                .toList();
    }

    /** 0 if there is no entry. */
    long lastAppendedAt(SubscriptionId id) {
        return jdbc.sql(
                        "SELECT appended_at FROM subscription_archive WHERE subscription_id = ? ORDER BY end_offset DESC LIMIT 1")
                .param(id.value())
                .query(Long.class)
                .optional()
                .orElse(0L);
    }

    Optional<StreamEntry> firstAppendedAfter(SubscriptionId id, long millis) {
        return jdbc.sql(
                        "SELECT data FROM subscription_archive WHERE subscription_id = ? AND appended_at > ? ORDER BY end_offset LIMIT 1")
                .params(id.value(), millis)
                .query((row, n) -> StreamEntry.decode(row.getBytes(1)))
                .optional()
                .flatMap(entries -> entries.stream()
                        .filter(entry -> entry.appendedAt() > millis)
                        .findFirst());
    }

    /** The oldest rows that end at or before an offset. */
    List<Stretch> oldest(SubscriptionId id, long endOffset, int limit) {
        return jdbc.sql("""
                SELECT end_offset, appended_at, measured_from, measured_to, length(data) AS bytes FROM subscription_archive
                WHERE subscription_id = ? AND end_offset <= ? ORDER BY end_offset LIMIT ?""")
                .params(id.value(), endOffset, limit)
                .query(Stretch.class)
                .list();
    }

    void deleteThrough(SubscriptionId id, long endOffset) {
        jdbc.sql("""
                WITH gone AS (DELETE FROM subscription_archive WHERE subscription_id = :id AND end_offset <= :end RETURNING length(data))
                UPDATE subscription_checkpoints SET archive_bytes = archive_bytes - (SELECT coalesce(sum(length), 0) FROM gone)
                WHERE subscription_id = :id""").param("id", id.value()).param("end", endOffset).update();
    }
}
