package dev.sluice.bulk.execution;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class Executions {

    private static final int BYTES_FOR_A_STEP = 800;

    private final JdbcClient jdbc;

    Executions(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Oldest first. */
    Page<Execution> ofGroup(long key, PageRequest page) {
        return read(page, "g.key = ? AND e.job_execution_id > ? ORDER BY 1", key, page.afterLong(0));
    }

    /** Newest first. */
    Page<Execution> search(@Nullable Long tenantId, List<String> statuses, PageRequest page) {
        String tenant = tenantId == null ? "" : "g.tenant_id = " + tenantId + " AND ";
        String status = statuses.isEmpty() ? "cardinality(?::text[]) = 0" : "e.status = ANY (?::text[])";
        return read(
                page,
                tenant + status + " AND e.job_execution_id < ? ORDER BY 1 DESC",
                statuses.toArray(String[]::new),
                page.afterLong(Long.MAX_VALUE));
    }

    private Page<Execution> read(PageRequest page, String clause, Object... parameters) {
        List<Execution> executions = jdbc.sql("""
                        SELECT e.job_execution_id, g.id, t.name, g.action, r.round, e.status, e.start_time, e.end_time, e.exit_code
                        FROM batch_job_execution e JOIN task_group_rounds r USING (job_instance_id)
                        JOIN task_groups g ON g.key = r.group_key JOIN tenants t ON t.id = g.tenant_id
                        WHERE %s LIMIT %d""".formatted(clause, page.fetchSize()))
                .params(parameters)
                .query((row, n) -> new Execution(
                        row.getLong(1),
                        row.getObject(2, UUID.class),
                        row.getString(3),
                        row.getString(4),
                        row.getInt(5),
                        row.getString(6),
                        row.getString(9),
                        time(row, 7),
                        time(row, 8),
                        new ArrayList<>(),
                        new ArrayList<>()))
                .list();
        addSteps(executions.stream().collect(Collectors.toMap(Execution::id, execution -> execution)));
        return page.page(executions, Execution::id);
    }

    /**
     * Tenants read these too, so a stack trace is cut to its first line. A step that is running has its counts in its
     * slice's row, and {@code process} adds them up until it ends.
     */
    private void addSteps(Map<Long, Execution> executions) {
        jdbc.sql("""
                WITH steps AS (
                  SELECT b.*, step_name LIKE 'process:%' AS is_slice, coalesce(read, read_count) AS reads,
                         coalesce(succeeded, write_count) AS writes, coalesce(failed, write_skip_count) AS failures
                  FROM batch_step_execution b LEFT JOIN task_slices ON step_id = step_execution_id
                  WHERE job_execution_id = ANY (?::bigint[])),
                sums AS (
                  SELECT job_execution_id, 'process' AS step_name, sum(reads) AS reads, sum(writes) AS writes, sum(failures) AS failures
                  FROM steps WHERE is_slice GROUP BY 1)
                SELECT job_execution_id, step_name, status, coalesce(sums.reads, steps.reads), coalesce(sums.writes, steps.writes),
                       coalesce(sums.failures, steps.failures), exit_code, nullif(split_part(exit_message, E'\\n', 1), ''),
                       start_time, end_time, is_slice
                FROM steps LEFT JOIN sums USING (job_execution_id, step_name) ORDER BY step_execution_id""")
                .param(executions.keySet().stream().mapToLong(Long::longValue).toArray())
                .query(row -> {
                    RequestMemory.hold(BYTES_FOR_A_STEP);
                    Execution execution = requireNonNull(executions.get(row.getLong(1)));
                    List<Execution.Step> list = row.getBoolean("is_slice") ? execution.slices() : execution.steps();
                    list.add(new Execution.Step(
                            row.getString(2),
                            row.getString(3),
                            row.getLong(4),
                            row.getLong(5),
                            row.getLong(6),
                            row.getString(7),
                            row.getString(8),
                            time(row, 9),
                            time(row, 10)));
                });
    }

    private static @Nullable Instant time(ResultSet row, int column) throws SQLException {
        Timestamp time = row.getTimestamp(column);
        return time == null ? null : time.toInstant().truncatedTo(ChronoUnit.MILLIS);
    }
}
