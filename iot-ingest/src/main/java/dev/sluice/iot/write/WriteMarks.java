package dev.sluice.iot.write;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.Leases;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Lets writes out in order. Only the holder of the device's lease can move a point's mark, and only forwards. */
@Repository
class WriteMarks {

    sealed interface Verdict {}

    /** The write may be sent for {@code time}, counted from before this was asked. */
    record Go(Duration time) implements Verdict {}

    record Superseded() implements Verdict {}

    /** An earlier write may still be on its way, or this one is no longer pending. */
    record NotNow() implements Verdict {}

    private final JdbcClient jdbc;
    private final Leases leases;

    WriteMarks(JdbcClient jdbc, Leases leases) {
        this.jdbc = jdbc;
        this.leases = leases;
    }

    /**
     * Commits before anything is sent. The next write, from this poller or its successor, waits out {@code permit} and
     * then {@code flight}, unless {@link #settle} comes first.
     */
    @Transactional
    public Verdict advance(Lease lease, Write write, String previous, Duration permit, Duration flight) {
        leases.fence(lease);
        Optional<Long> millisLeft =
                jdbc.sql("""
                SELECT (extract(epoch FROM deadline - clock_timestamp()) * 1000)::bigint FROM point_writes
                WHERE id = ? AND status = 'pending' AND deadline > clock_timestamp() FOR UPDATE""").param(write.id()).query(Long.class).optional();
        if (millisLeft.isEmpty()) {
            return new NotNow();
        }
        if (isSuperseded(write)) {
            return new Superseded();
        }
        int moved = jdbc.sql("""
                WITH moved AS (
                  INSERT INTO point_write_marks AS m
                  SELECT point_id, priority, started_at, group_id, item_index, clock_timestamp() + make_interval(secs => :busy)
                  FROM point_writes WHERE id = :id
                  ON CONFLICT (point_id, priority) DO UPDATE SET
                    started_at = excluded.started_at, group_id = excluded.group_id, item_index = excluded.item_index, busy_until = excluded.busy_until
                  WHERE m.busy_until <= clock_timestamp()
                    AND (m.started_at, m.group_id, m.item_index) <= (excluded.started_at, excluded.group_id, excluded.item_index)
                  RETURNING busy_until)
                UPDATE point_writes SET busy_until = moved.busy_until, previous = coalesce(previous, :previous) FROM moved WHERE id = :id""")
                .param("id", write.id())
                .param("busy", permit.plus(flight).toMillis() / 1000.0)
                .param("previous", previous)
                .update();
        return moved == 0 ? new NotNow() : new Go(Duration.ofMillis(Math.min(permit.toMillis(), millisLeft.get())));
    }

    /** A first attempt gives way to a newer write that was sent; a retry, to any that was asked for. */
    boolean isSuperseded(Write write) {
        return jdbc.sql("""
                SELECT FROM point_writes w WHERE id = ? AND (
                  EXISTS (SELECT FROM point_write_marks m WHERE (m.point_id, m.priority) = (w.point_id, w.priority)
                          AND (m.started_at, m.group_id, m.item_index) > (w.started_at, w.group_id, w.item_index))
                  OR retried AND EXISTS (SELECT FROM point_writes n WHERE (n.point_id, n.priority) = (w.point_id, w.priority)
                          AND (n.started_at, n.group_id, n.item_index) > (w.started_at, w.group_id, w.item_index)))""").param(write.id()).query(ResultSet::next);
    }

    /**
     * Says that the write is certainly not on its way, so that the next need not wait. If it has never reached the
     * device, {@code untouched} also forgets the value that was read before it.
     */
    @Transactional
    public void settle(Lease lease, Write write, boolean untouched) {
        leases.fence(lease);
        jdbc.sql("""
                UPDATE point_write_marks SET busy_until = now()
                WHERE point_id = ? AND priority = ? AND group_id = ? AND item_index = ?""")
                .params(
                        write.point().value(),
                        write.label().priority(),
                        write.label().group(),
                        write.label().index())
                .update();
        if (untouched) {
            jdbc.sql("UPDATE point_writes SET busy_until = NULL, previous = NULL WHERE id = ?")
                    .param(write.id())
                    .update();
        }
    }
}
