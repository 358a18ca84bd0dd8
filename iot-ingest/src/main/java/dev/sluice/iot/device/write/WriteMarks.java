package dev.sluice.iot.device.write;

import dev.sluice.core.database.RestoreCheck;
import dev.sluice.iot.device.write.WriteSource.Verdict;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Lets writes out in order. A point's mark moves only forwards, in a transaction that the link's lease fences. */
@Repository
class WriteMarks {

    private static final String MARK = "(extract(epoch FROM %s.busy_until) * 1000000)::bigint";

    private final JdbcClient jdbc;
    private final WritePermits permits;

    WriteMarks(JdbcClient jdbc, WritePermits permits) {
        this.jdbc = jdbc;
        this.permits = permits;
    }

    /** It commits before anything is sent. */
    Verdict advance(Write write, String previous, Duration permit, Duration flight) {
        Optional<Long> millisLeft = jdbc.sql("""
                SELECT (extract(epoch FROM deadline - clock_timestamp()) * 1000)::bigint FROM point_writes
                        WHERE id = ? AND status = 'pending' AND deadline > clock_timestamp()
                            AND EXISTS (SELECT FROM devices d JOIN tenants t ON t.id = d.tenant_id WHERE d.id = device_id AND erasing_since IS NULL)
                            AND %s FOR UPDATE""".formatted(RestoreCheck.IS_DONE))
                .param(write.id())
                .query(Long.class)
                .optional();
        if (millisLeft.isEmpty()) {
            return Verdict.NOT_NOW;
        }
        if (isSuperseded(write)) {
            return Verdict.SUPERSEDED;
        }
        Optional<Long> mark = jdbc.sql("""
                WITH moved AS (
                  INSERT INTO point_write_marks AS m
                  SELECT point_id, priority, due_at, group_id, item_index, clock_timestamp() + make_interval(secs => :busy), accepted_at
                  FROM point_writes WHERE id = :id
                  ON CONFLICT (point_id, priority) DO UPDATE SET
                    due_at = excluded.due_at, accepted_at = excluded.accepted_at,
                             group_id = excluded.group_id, item_index = excluded.item_index, busy_until = excluded.busy_until
                  WHERE m.busy_until <= clock_timestamp()
                    AND (m.due_at, m.accepted_at, m.group_id, m.item_index) <= (excluded.due_at, excluded.accepted_at, excluded.group_id, excluded.item_index)
                  RETURNING busy_until)
                UPDATE point_writes SET busy_until = moved.busy_until, previous = coalesce(previous, :previous) FROM moved WHERE id = :id RETURNING\s""" + MARK.formatted("moved"))
                .param("id", write.id())
                .param("busy", permit.plus(flight).toMillis() / 1000.0)
                .param("previous", previous)
                .query(Long.class)
                .optional();
        mark.ifPresent(moved -> permits.count(write.device()));
        Duration time = Duration.ofMillis(Math.min(permit.toMillis(), millisLeft.get()));
        return mark.map(moved -> new Verdict(Verdict.Kind.GO, time, moved)).orElse(Verdict.NOT_NOW);
    }

    /** A first attempt gives way to a newer write that was sent; a retry, to any that was asked for. */
    boolean isSuperseded(Write write) {
        return jdbc.sql("""
                SELECT FROM point_writes w WHERE id = ? AND (
                  EXISTS (SELECT FROM point_write_marks m WHERE (m.point_id, m.priority) = (w.point_id, w.priority)
                          AND (m.due_at, m.accepted_at, m.group_id, m.item_index) > (w.due_at, w.accepted_at, w.group_id, w.item_index))
                  OR retried AND EXISTS (SELECT FROM point_writes n WHERE (n.point_id, n.priority) = (w.point_id, w.priority)
                          AND (n.due_at, n.accepted_at, n.group_id, n.item_index) > (w.due_at, w.accepted_at, w.group_id, w.item_index)))""").param(write.id()).query(ResultSet::next);
    }

    /** Lets the next write go at once. {@code untouched} also forgets the value that was read before this one. */
    void settle(Write write, long mark, boolean untouched) {
        int settled = jdbc.sql(
                        "UPDATE point_write_marks m SET busy_until = now() WHERE point_id = ? AND priority = ? AND "
                                + MARK.formatted("m") + " = ?")
                .params(write.point().value(), write.label().priority(), mark)
                .update();
        if (settled > 0 && untouched) {
            jdbc.sql("UPDATE point_writes SET busy_until = NULL, previous = NULL WHERE id = ?")
                    .param(write.id())
                    .update();
        }
    }
}
