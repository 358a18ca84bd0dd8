package dev.sluice.bulk.execution;

import static java.util.Objects.requireNonNull;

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
                        SELECT e.job_execution_id, g.id, t.name, g.action, r.round, e.status, e.start_time, e.end_time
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
                        time(row, 7),
                        time(row, 8),
                        new ArrayList<>()))
                .list();
        addSteps(executions.stream().collect(Collectors.toMap(Execution::id, Execution::steps)));
        return page.page(executions, Execution::id);
    }

    /** Tenants read these too, so a stack trace is cut to its first line. */
    private void addSteps(Map<Long, List<Execution.Step>> steps) {
        jdbc.sql("""
                        SELECT job_execution_id, step_name, status, read_count, write_count, write_skip_count, exit_code,
                               nullif(split_part(exit_message, E'\\n', 1), ''), start_time, end_time
                        FROM batch_step_execution WHERE job_execution_id = ANY (?::bigint[]) ORDER BY step_execution_id""")
                .param(steps.keySet().stream().mapToLong(Long::longValue).toArray())
                .query(row -> {
                    requireNonNull(steps.get(row.getLong(1)))
                            .add(new Execution.Step(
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

    /** Spring Batch stores times in the zone of the JVM that wrote them. */
    private static @Nullable Instant time(ResultSet row, int column) throws SQLException {
        Timestamp time = row.getTimestamp(column);
        return time == null ? null : time.toInstant().truncatedTo(ChronoUnit.MILLIS);
    }
}
