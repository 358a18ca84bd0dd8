package dev.sluice.iot.device.write;

import java.sql.ResultSet;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Stops a group's writes. A write is never sent after its deadline, so a hold only has to bring that forward. */
@Repository
public class WriteHolds {

    private final JdbcClient jdbc;

    WriteHolds(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Once this commits, only the writes that are already on their way can reach a device. */
    @Transactional
    public void hold(UUID group) {
        lock("pg_advisory_xact_lock", group);
        jdbc.sql("INSERT INTO point_write_holds VALUES (?) ON CONFLICT DO NOTHING")
                .param(group)
                .update();
        jdbc.sql("""
                UPDATE point_writes SET withdrawn = true, deadline = least(deadline, now())
                WHERE group_id = ? AND status = 'pending'""").param(group).update();
    }

    public void release(UUID group) {
        jdbc.sql("DELETE FROM point_write_holds WHERE group_id = ?")
                .param(group)
                .update();
    }

    /** Whether a write of the group is on its way. */
    public boolean isBusy(UUID group) {
        return jdbc.sql(
                        "SELECT FROM point_writes WHERE group_id = ? AND status = 'pending' AND busy_until > clock_timestamp() LIMIT 1")
                .param(group)
                .query(ResultSet::next);
    }

    /** If not, a hold waits for the caller's transaction, and so sees the writes that it stores. */
    boolean isHeld(UUID group) {
        lock("pg_advisory_xact_lock_shared", group);
        return jdbc.sql("SELECT FROM point_write_holds WHERE group_id = ?")
                .param(group)
                .query(ResultSet::next);
    }

    private void lock(String function, UUID group) {
        jdbc.sql("SELECT " + function + "(hashtextextended('sluice writes ' || ?, 0))")
                .param(group.toString())
                .query(ResultSet::next);
    }

    /** For a group that has ended. The marks that keep later writes in order stay. */
    public void erase(UUID group) {
        jdbc.sql("DELETE FROM point_writes WHERE group_id = ?").param(group).update();
    }
}
