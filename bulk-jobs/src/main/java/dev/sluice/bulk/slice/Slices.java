package dev.sluice.bulk.slice;

import dev.sluice.bulk.group.Waiting;
import dev.sluice.core.wire.WireNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The table of slices. Change a group's slices only while its row is locked. */
@Component
public class Slices {

    private static final String LISTED = """
            partition = :partition AND (group_key, first_index) IN (SELECT * FROM unnest(:keys::bigint[], :firsts::int[]))""";

    private final JdbcClient jdbc;

    Slices(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** In order of index. */
    public List<Slice> of(long groupKey) {
        return list(jdbc.sql("SELECT * FROM task_slices WHERE group_key = ? ORDER BY first_index")
                .param(groupKey));
    }

    public List<Slice> on(int partition) {
        return list(jdbc.sql("SELECT * FROM task_slices WHERE partition = ?").param(partition));
    }

    public List<Slice> find(int partition, Collection<Slice.Id> ids) {
        return listed("SELECT * FROM task_slices WHERE " + LISTED, partition, ids);
    }

    /** Gives the partition a free range up to {@code cut}, and leaves the rest, up to {@code end}, free. */
    public Slice takeFront(int partition, Slice.Id free, int cut, int end) {
        if (cut < end) {
            jdbc.sql("INSERT INTO task_slices VALUES (?, ?, ?)")
                    .params(free.groupKey(), cut, end)
                    .update();
        }
        return jdbc.sql("""
                INSERT INTO task_slices VALUES (?, ?, ?, ?, now()) ON CONFLICT (group_key, first_index)
                DO UPDATE SET (end_index, partition, started_at) = (excluded.end_index, excluded.partition, now()) RETURNING *""")
                .params(free.groupKey(), free.first(), cut, partition)
                .query(Slices::read)
                .single();
    }

    /** Adds free items at the group's end. Those that follow a free slice join it, so that many small appends make few steps. */
    public void addFree(long groupKey, int first, int end) {
        jdbc.sql("""
                WITH joined AS (UPDATE task_slices SET end_index = :end WHERE group_key = :key AND end_index = :first AND partition IS NULL RETURNING 1)
                INSERT INTO task_slices SELECT :key, :first, :end WHERE :end > :first AND NOT EXISTS (TABLE joined)""")
                .params(Map.of("key", groupKey, "first", first, "end", end))
                .update();
    }

    public void setStep(Slice.Id slice, long stepId) {
        jdbc.sql("UPDATE task_slices SET step_id = ? WHERE group_key = ? AND first_index = ?")
                .params(stepId, slice.groupKey(), slice.first())
                .update();
    }

    /** It needs no lock, since only the partition changes its slices. */
    public void noteWaiting(int partition, Collection<Long> groupKeys, @Nullable Waiting waiting) {
        jdbc.sql(
                        "UPDATE task_slices SET waiting_reason = ?, waiting_until = to_timestamp(nullif(?, 0) / 1000.0) WHERE group_key = ANY (?::bigint[]) AND partition = ?")
                .param(waiting == null ? null : WireNames.of(waiting.reason()))
                .param(waiting == null ? 0 : waiting.until())
                .params(groupKeys.stream().mapToLong(Long::longValue).toArray(), partition)
                .update();
    }

    /** Removes the slices that are complete, and returns those that were still the partition's. */
    public List<Slice> count(int partition, Collection<Slice.Progress> progress) {
        return list(jdbc.sql("""
                WITH p AS (SELECT *, ?::int AS partition FROM unnest(?::bigint[], ?::int[], ?::int[], ?::int[], ?::int[], ?::bool[])
                    p (key, first, read, succeeded, failed, complete)),
                counted AS (
                    UPDATE task_slices s SET read = p.read, succeeded = s.succeeded + p.succeeded, failed = s.failed + p.failed
                    FROM p WHERE (group_key, first_index, s.partition) = (key, first, p.partition) AND NOT complete)
                DELETE FROM task_slices s USING p WHERE (group_key, first_index, s.partition) = (key, first, p.partition) AND complete
                RETURNING group_key, first_index, end_index, s.partition, started_at, step_id, p.read,
                    s.succeeded + p.succeeded AS succeeded, s.failed + p.failed AS failed""")
                .param(partition)
                .param(progress.stream()
                        .mapToLong(one -> one.slice().groupKey())
                        .toArray())
                .param(progress.stream().mapToInt(one -> one.slice().first()).toArray())
                .param(progress.stream().mapToInt(Slice.Progress::read).toArray())
                .param(progress.stream().mapToInt(Slice.Progress::succeeded).toArray())
                .param(progress.stream().mapToInt(Slice.Progress::failed).toArray())
                .param((Object) progress.stream().map(Slice.Progress::complete).toArray(Boolean[]::new)));
    }

    /** Returns those that were still the partition's, as they were. */
    public List<Slice> free(int partition, Collection<Slice.Id> ids) {
        return listed("""
                WITH held AS (SELECT * FROM task_slices WHERE %s),
                freed AS (
                  UPDATE task_slices s SET (partition, started_at, step_id, waiting_reason, read, succeeded, failed)
                                         = (NULL, NULL, NULL, NULL, 0, 0, 0)
                  FROM held WHERE (s.group_key, s.first_index) = (held.group_key, held.first_index))
                TABLE held""".formatted(LISTED), partition, ids);
    }

    public void removeAll(long groupKey) {
        jdbc.sql("DELETE FROM task_slices WHERE group_key = ?").param(groupKey).update();
    }

    private List<Slice> listed(String sql, int partition, Collection<Slice.Id> ids) {
        if (ids.isEmpty()) {
            return List.of();
        }
        return list(jdbc.sql(sql)
                .param("partition", partition)
                .param("keys", ids.stream().mapToLong(Slice.Id::groupKey).toArray())
                .param("firsts", ids.stream().mapToInt(Slice.Id::first).toArray()));
    }

    private static List<Slice> list(JdbcClient.StatementSpec statement) {
        return statement.query(Slices::read).list();
    }

    private static Slice read(ResultSet row, int number) throws SQLException {
        OffsetDateTime startedAt = row.getObject("started_at", OffsetDateTime.class);
        return new Slice(
                row.getLong("group_key"),
                row.getInt("first_index"),
                row.getInt("end_index"),
                row.getObject("partition", Integer.class),
                startedAt == null ? null : startedAt.toInstant(),
                row.getObject("step_id", Long.class),
                row.getInt("read"),
                row.getInt("succeeded"),
                row.getInt("failed"));
    }
}
