package dev.sluice.bulk.run;

import dev.sluice.bulk.IndexedQueries;
import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.Window;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds the groups that a partition's owner must act on, at a cost that doesn't depend on how many wait. */
@Component
@ConditionalOnRole(Role.WORKER)
class DueGroups {

    /** {@code home} is the partition that the group was given, and {@code idle} whether no partition holds a slice of it. */
    record Entry(
            Admission.Candidate candidate,
            TaskGroupStatus status,
            int home,
            int total,
            boolean small,
            boolean idle,
            @Nullable Window window,
            boolean awaitsWindow) {

        boolean isInWindowAt(Instant time) {
            return window == null || window.isOpenAt(time);
        }
    }

    private static final String COLUMNS =
            "key, tenant_id, action, size_class, priority, status, partition, total, executing, grows, window_opens_at, window_hours, time_zone, expires_at";

    /** A line is a tenant's waiting groups of one action and size class. The recursion leaps from each to the next. */
    private static final String ENTRIES =
            """
            WITH RECURSIVE lines (waits_for, tenant_id, action, size_class) AS (
                VALUES (?::int, 0::bigint, '', 0), (%2$d, 0, '', 0)
                UNION ALL
                SELECT next.* FROM lines l, LATERAL (
                    SELECT waits_for, tenant_id, action, size_class FROM task_groups
                    WHERE waits_for = l.waits_for AND (tenant_id, action, size_class) > (l.tenant_id, l.action, l.size_class)
                    ORDER BY waits_for, tenant_id, action, size_class LIMIT 1) next)
            SELECT * FROM (
                SELECT front.* FROM lines l, LATERAL (
                    SELECT %1$s FROM task_groups
                    WHERE (waits_for, tenant_id, action, size_class) = (l.waits_for, l.tenant_id, l.action, l.size_class)
                    ORDER BY priority DESC, key LIMIT %3$d) front
                UNION ALL
                SELECT %1$s FROM task_groups WHERE executing AND (total > %4$d OR grows)
                  AND EXISTS (SELECT FROM task_slices s WHERE group_key = key AND s.partition IS NULL OFFSET 0)
                UNION ALL
                (SELECT %1$s FROM task_groups WHERE partition = ? AND attend_at <= now() ORDER BY attend_at LIMIT 1000)
                UNION ALL
                SELECT %1$s FROM task_groups WHERE key = ANY (?::bigint[])) entries
            ORDER BY status = 'running' DESC, priority DESC, key""".formatted(COLUMNS, GroupSignals.EVERY_PARTITION, Admission.TINY_SLOTS, TaskGroup.MOST_ITEMS_IF_SMALL);

    private final JdbcClient jdbc;
    private final IndexedQueries queries;

    DueGroups(JdbcClient jdbc, IndexedQueries queries) {
        this.jdbc = jdbc;
        this.queries = queries;
    }

    /**
     * In order for admission: the front of each line, large groups that have a free slice, the partition's own groups that are due
     * or have stopped without being settled, and those that it is {@code running}.
     */
    List<Entry> look(int partition, Set<Long> running) {
        return queries.inTransaction(() -> jdbc.sql(ENTRIES)
                .params(
                        partition,
                        partition,
                        running.stream().mapToLong(Long::longValue).toArray())
                .query((row, n) -> new Entry(
                        new Admission.Candidate(
                                row.getLong(1),
                                new Admission.Kind(row.getLong(2), row.getString(3), row.getInt(4)),
                                row.getInt(5)),
                        WireNames.parse(TaskGroupStatus.class, row.getString(6)),
                        row.getInt(7),
                        row.getInt(8),
                        row.getInt(8) <= TaskGroup.MOST_ITEMS_IF_SMALL && !row.getBoolean(10),
                        !row.getBoolean(9),
                        Window.of(row),
                        row.getObject(11) != null))
                .list());
    }
}
