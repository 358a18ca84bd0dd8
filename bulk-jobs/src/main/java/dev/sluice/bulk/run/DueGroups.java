package dev.sluice.bulk.run;

import dev.sluice.bulk.IndexedQueries;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds the groups that a partition's owner must act on. */
@Component
@ConditionalOnRole(Role.WORKER)
class DueGroups {

    /** An open group with work that no partition holds. {@code home} is the partition that it was given. */
    record Entry(Admission.Candidate candidate, TaskGroupStatus status, int home, boolean small) {}

    /**
     * What one look found.
     *
     * @param entries the front of each line for admission, in order, and the partition's own groups that are due or have
     *     stopped without being settled
     * @param runnable the priority of each group that it runs and that should go on
     */
    record View(List<Entry> entries, Map<Long, Priority> runnable) {}

    private static final String ENTRIES = """
            WITH open AS (
                SELECT * FROM task_groups WHERE partition = :partition AND finished_at IS NULL
                UNION ALL
                SELECT * FROM task_groups WHERE finished_at IS NULL AND total > %d AND partition <> :partition AND order_by IS NULL
                    AND status || '' IN ('queued', 'running')),
            waiting AS (
                SELECT key, tenant_id, action, priority, status, partition, total,
                       length((total - succeeded - failed - cancelled - 1)::text) AS magnitude
                FROM open WHERE (status <> 'paused' OR settling) AND (status <> 'scheduled' OR start_at <= now())
                    AND (NOT executing OR status = 'running'
                        AND EXISTS (SELECT FROM task_slices s WHERE group_key = key AND s.partition IS NULL)))
            SELECT key, tenant_id, action, magnitude, priority, status, partition, total FROM (
                SELECT *, row_number() OVER (PARTITION BY tenant_id, action, magnitude, status ORDER BY priority DESC, key) AS place
                FROM waiting) lines
            WHERE place <= %d OR status <> 'queued' ORDER BY status = 'running' DESC, priority DESC, key""".formatted(TaskGroup.MOST_ITEMS_IF_SMALL, 2 * Admission.TINY_SLOTS);

    private final JdbcClient jdbc;
    private final IndexedQueries queries;

    DueGroups(JdbcClient jdbc, IndexedQueries queries) {
        this.jdbc = jdbc;
        this.queries = queries;
    }

    View look(int partition, Set<Long> running) {
        return queries.inTransaction(() -> new View(entries(partition), runnable(running)));
    }

    private List<Entry> entries(int partition) {
        return jdbc.sql(ENTRIES)
                .param("partition", partition)
                .query((row, n) -> new Entry(
                        new Admission.Candidate(
                                row.getLong(1),
                                new Admission.Kind(row.getLong(2), row.getString(3), row.getInt(4)),
                                row.getInt(5)),
                        WireNames.parse(TaskGroupStatus.class, row.getString(6)),
                        row.getInt(7),
                        row.getInt(8) <= TaskGroup.MOST_ITEMS_IF_SMALL))
                .list();
    }

    private Map<Long, Priority> runnable(Set<Long> keys) {
        if (keys.isEmpty()) {
            return Map.of();
        }
        // Appending '' keeps the planner off the index of statuses, which is full of dead rows.
        return jdbc
                .sql(
                        "SELECT key, priority FROM task_groups WHERE key = ANY (?::bigint[]) AND status || '' IN ('queued', 'running')")
                .param(keys.stream().mapToLong(Long::longValue).toArray())
                .query((row, n) -> Map.entry(row.getLong(1), Priority.ofWeight(row.getInt(2))))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
