package dev.sluice.bulk.group;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.page.SearchText;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.util.ObjectUtils;

/** Reads groups. */
@Component
public class TaskGroups {

    /** Any part may be left out. {@code text} is part of a name, or the start of an id. */
    record Search(
            @Nullable Long tenantId,
            List<TaskGroupStatus> statuses,
            @Nullable String action,
            @Nullable String text) {}

    /** A limit that holds any slice holds the group, while it waits for retries only if all of them do. */
    private static final String COLUMNS = """
            g.*, (SELECT name FROM tenants t WHERE t.id = g.tenant_id) AS tenant, CASE WHEN g.status = 'running' THEN (
              SELECT s.waiting_reason FROM task_slices s WHERE s.group_key = g.key AND s.partition IS NOT NULL
              ORDER BY s.waiting_reason IS NOT DISTINCT FROM 'retrying', s.waiting_reason NULLS LAST LIMIT 1) END AS reason,
            CASE WHEN g.status = 'running' THEN (
              SELECT min(s.waiting_until) FROM task_slices s WHERE s.group_key = g.key AND s.partition IS NOT NULL AND s.waiting_reason IS NOT NULL) END AS waiting_until""";

    private static final String RETURNING = " RETURNING " + COLUMNS
            + ", CASE WHEN NOT (g.executing AND g.status = 'running') THEN " + GroupSignals.SEND + " END";

    private final JdbcClient jdbc;

    TaskGroups(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The group that a route names, or a 404, also when it is another tenant's. */
    public TaskGroup require(Caller caller, String id) {
        return Names.uuid(id)
                .flatMap(uuid -> where("id = ?", uuid).stream().findAny())
                .filter(group -> caller.tenantFilter()
                        .map(tenant -> tenant.id().equals(group.tenantId()))
                        .orElse(true))
                .orElseThrow(() -> Problem.notFound("task group", id));
    }

    public TaskGroup byKey(long key) {
        return only(where("key = ?", key));
    }

    public List<TaskGroup> byKeys(Collection<Long> keys) {
        return where("key = ANY (?::bigint[])", (Object)
                keys.stream().mapToLong(Long::longValue).toArray());
    }

    public Optional<TaskGroup> byIdempotencyKey(TenantId tenant, String idempotencyKey) {
        return where("tenant_id = ? AND idempotency_key = ?", tenant.value(), idempotencyKey).stream()
                .findAny();
    }

    public Optional<TaskGroup> byId(UUID id) {
        return where("id = ?", id).stream().findAny();
    }

    /** Keeps others from changing the group until the transaction ends. */
    public TaskGroup lock(long key) {
        return only(where("key = ? FOR NO KEY UPDATE", key));
    }

    /** Always in order of key, so that two partitions can't wait for each other. */
    public void lockAll(Collection<Long> keys) {
        jdbc.sql("SELECT FROM task_groups WHERE key = ANY (?::bigint[]) ORDER BY key FOR NO KEY UPDATE")
                .param(keys.stream().mapToLong(Long::longValue).toArray())
                .query(ResultSet::next);
    }

    /** Runs an INSERT or UPDATE of the table as {@code g}, and returns the groups as it left them. It signals all but those that run. */
    public List<TaskGroup> changedBy(String statement, Object... parameters) {
        return list(statement + RETURNING, parameters);
    }

    /** Those that are yet to take this one's items. */
    public Stream<TaskGroup> lockFollowers(UUID id) {
        return lockEach("after_id = ? AND open AND status <> 'cancelled'", id);
    }

    public Stream<TaskGroup> lockRunning(String action) {
        return lockEach("action = ? AND status IN ('queued', 'running')", action);
    }

    /** The action's groups that may yet run and belong to none of these tenants. */
    public Stream<TaskGroup> lockOpenOfOthers(String action, Set<String> tenants) {
        return lockEach("""
                action = ? AND status IN ('scheduled', 'queued', 'running')
                AND tenant_id NOT IN (SELECT id FROM tenants WHERE name = ANY (?))""", action, tenants.toArray(String[]::new));
    }

    /** The groups of these actions that were accepted under a lower key, are due, and have been neither paused nor cancelled. */
    public Stream<TaskGroup> lockDue(Set<String> actions, long belowKey) {
        return lockEach(
                "action = ANY (?) AND key < ? AND status IN ('scheduled', 'queued', 'running') AND coalesce(due_at <= now(), true)",
                actions.toArray(String[]::new),
                belowKey);
    }

    /** The open groups of these actions, of one tenant or of all. */
    public Stream<TaskGroup> lockOpen(Set<String> actions, @Nullable TenantId tenant) {
        return lockEach(
                "action = ANY (?) AND ? IN (0, tenant_id) AND finished_at IS NULL AND status <> 'cancelled'",
                actions.toArray(String[]::new),
                tenant == null ? 0 : tenant.value());
    }

    public Stream<List<TaskGroup>> lockOpenInPages(TenantId tenant) {
        return lockPages("tenant_id = ? AND finished_at IS NULL AND status <> 'cancelled'", tenant.value());
    }

    private Stream<TaskGroup> lockEach(String clause, Object... parameters) {
        return lockPages(clause, parameters).flatMap(List::stream);
    }

    /** In order of key, and a page at a time, since more may wait than the heap holds. */
    private Stream<List<TaskGroup>> lockPages(String clause, Object... parameters) {
        LongFunction<List<TaskGroup>> after = key -> where(
                clause + " AND key > ? ORDER BY key LIMIT 1000 FOR NO KEY UPDATE",
                ObjectUtils.addObjectToArray(parameters, (Object) key));
        return Stream.iterate(
                after.apply(0),
                page -> !page.isEmpty(),
                page -> after.apply(page.get(page.size() - 1).key()));
    }

    Page<TaskGroup> search(Search search, PageRequest page) {
        // Only the conditions in use are sent, so that each combination gets a plan of its own.
        Map<String, List<Object>> conditions = new LinkedHashMap<>();
        conditions.put("key < ?", List.of(page.afterLong(Long.MAX_VALUE)));
        Optional.ofNullable(search.tenantId()).ifPresent(id -> conditions.put("tenant_id = ?", List.of(id)));
        Optional.ofNullable(search.action()).ifPresent(action -> conditions.put("action = ?", List.of(action)));
        Optional.ofNullable(search.text())
                .ifPresent(text -> conditions.put(
                        "(name ~ ? OR starts_with(id::text, lower(?)))", List.of(SearchText.pattern(text), text)));
        if (!search.statuses().isEmpty()) {
            conditions.put(
                    search.statuses().stream()
                            .distinct()
                            .map(WireNames::of)
                            .collect(Collectors.joining("', '", "status IN ('", "')")),
                    List.of());
        }
        String clause = String.join(" AND ", conditions.keySet()) + " ORDER BY key DESC LIMIT " + page.fetchSize();
        return page.page(
                where(clause, conditions.values().stream().flatMap(List::stream).toArray()), TaskGroup::key);
    }

    private List<TaskGroup> where(String clause, Object... parameters) {
        return list("SELECT " + COLUMNS + " FROM task_groups g WHERE " + clause, parameters);
    }

    private List<TaskGroup> list(String statement, Object... parameters) {
        return jdbc.sql(statement)
                .params(parameters)
                .query((row, n) -> read(row))
                .list();
    }

    private static TaskGroup only(List<TaskGroup> found) {
        return found.stream()
                .findAny()
                .orElseThrow(() -> Problem.of(404, "not-found", "The task group has just been deleted."));
    }

    private static TaskGroup read(ResultSet row) throws SQLException {
        TaskGroupStatus status = WireNames.parse(TaskGroupStatus.class, row.getString("status"));
        Instant windowOpensAt = status.isRunnable() ? time(row, "window_opens_at") : null;
        String closedReason = row.getString("closed_reason");
        String reason = switch (status) {
            case QUEUED -> whyQueued(row);
            case RUNNING -> row.getString("reason");
            case PAUSED -> row.getString("pause_reason");
            default -> null;
        };
        int total = row.getInt("total");
        int succeeded = row.getInt("succeeded");
        int failed = row.getInt("failed");
        int cancelled = row.getInt("cancelled");
        Instant acceptedAt = row.getObject("created_at", OffsetDateTime.class).toInstant();
        OffsetDateTime dueAt = row.getObject("due_at", OffsetDateTime.class);
        return new TaskGroup(
                row.getObject("id", UUID.class),
                row.getString("tenant"),
                row.getString("name"),
                row.getString("action"),
                row.getInt("partition"),
                Priority.ofWeight(row.getInt("priority")),
                status,
                windowOpensAt != null
                        ? WaitingReason.OUTSIDE_WINDOW
                        : reason == null ? null : WireNames.parse(WaitingReason.class, reason),
                row.getInt("round"),
                total,
                succeeded,
                failed,
                cancelled,
                total - succeeded - failed - cancelled,
                requireNonNull(time(row, "created_at")),
                time(row, "start_at"),
                time(row, "started_at"),
                time(row, "finished_at"),
                row.getObject("pause_at_failures", Integer.class),
                time(row, "expires_at"),
                row.getLong("key"),
                new TenantId(row.getLong("tenant_id")),
                row.getInt("batch_size"),
                row.getBoolean("executing"),
                row.getString("submitted_by"),
                row.getString("fingerprint"),
                row.getInt("excused_failures"),
                row.getInt("allowance"),
                row.getString("order_by"),
                row.getString("traceparent"),
                acceptedAt,
                dueAt == null ? acceptedAt : dueAt.toInstant(),
                row.getString("account"),
                windowOpensAt != null ? windowOpensAt : time(row, "waiting_until"),
                row.getBoolean("open"),
                closedReason == null ? null : WireNames.parse(TaskGroup.ClosedReason.class, closedReason),
                row.getString("window_hours"),
                row.getString("time_zone"),
                row.getString("unique_by"),
                row.getBoolean("grows"),
                Window.of(row),
                row.getString("source"),
                row.getObject("after_id", UUID.class),
                row.getString("load_error"));
    }

    private static @Nullable String whyQueued(ResultSet row) throws SQLException {
        if (!row.getBoolean("open") || (row.getInt("total") > 0 && !row.getBoolean("held"))) {
            return "queued";
        }
        if (row.getObject("after_id") != null) {
            return "earlier-group";
        }
        return row.getString("source") == null ? null : "loading";
    }

    private static @Nullable Instant time(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant().truncatedTo(ChronoUnit.MILLIS);
    }
}
