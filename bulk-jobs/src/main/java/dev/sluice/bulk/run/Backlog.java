package dev.sluice.bulk.run;

import dev.sluice.bulk.group.GroupStatus;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds the groups of a partition that its owner must act on. */
@Component
@ConditionalOnRole(Role.WORKER)
class Backlog {

    /** An open group that has no execution. */
    record Entry(Admission.Candidate candidate, GroupStatus status) {}

    private final JdbcClient jdbc;

    Backlog(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The front of each line for admission, in order, and the stopped groups that nobody has closed or settled. */
    List<Entry> of(int partition) {
        return jdbc.sql("""
                        SELECT key, tenant_id, action, magnitude, priority, status FROM (
                            SELECT *, row_number() OVER (
                                PARTITION BY tenant_id, action, magnitude, status ORDER BY priority DESC, key) AS place
                            FROM (SELECT key, tenant_id, action, priority, status,
                                         length((total - succeeded - failed - cancelled - 1)::text) AS magnitude
                                  FROM task_groups
                                  WHERE partition = ? AND finished_at IS NULL AND NOT executing AND (status <> 'paused' OR settling)
                                  AND (status <> 'scheduled' OR start_at <= now())) open) lines
                        WHERE place <= ? OR status <> 'queued' ORDER BY status = 'running' DESC, priority DESC, key""")
                .params(partition, 3 * Admission.SMALL_SLOTS)
                .query((row, n) -> new Entry(
                        new Admission.Candidate(
                                row.getLong(1),
                                new Admission.Kind(row.getLong(2), row.getString(3), row.getInt(4)),
                                row.getInt(5)),
                        WireNames.parse(GroupStatus.class, row.getString(6))))
                .list();
    }

    void queueThoseDue(int partition) {
        jdbc.sql(
                        "UPDATE task_groups SET status = 'queued' WHERE partition = ? AND status = 'scheduled' AND start_at <= now()")
                .param(partition)
                .update();
    }
}
