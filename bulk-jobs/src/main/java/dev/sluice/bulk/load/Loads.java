package dev.sluice.bulk.load;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.catalog.RegisteredSource;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.problem.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.Types;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.core.repository.dao.DefaultExecutionContextSerializer;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** The table of loads. A node holds one for a term, which it renews, and a later claim fences it. */
@Component
public class Loads {
    /** {@code context} is empty until a page has been stored. */
    record Claim(
            long groupKey,
            long turn,
            JsonNode params,
            @Nullable String account,
            ExecutionContext context,
            int failures) {}

    private static final DefaultExecutionContextSerializer CONTEXTS = new DefaultExecutionContextSerializer();
    private static final String TERM_END = "now() + interval '" + Leases.TERM.toSeconds() + " seconds'";

    /** Also those that only have an execution to end. */
    private static final String DUE = """
  FROM task_loads l JOIN task_groups g ON g.key = l.group_key
  WHERE free_at <= now() AND (NOT g.open OR g.status = 'cancelled' OR g.status IN ('queued', 'running')
    AND NOT EXISTS (SELECT FROM task_groups e WHERE e.id = g.after_id AND e.finished_at IS NULL))
  """;

    private final JdbcClient jdbc;
    private final TaskGroups groups;
    private final Sources sources;

    Loads(JdbcClient jdbc, TaskGroups groups, Sources sources) {
        this.jdbc = jdbc;
        this.groups = groups;
        this.sources = sources;
    }

    /** Call it in the transaction that makes the group. Throws a {@link Problem} for what can't be loaded. */
    public TaskGroup add(TaskGroup group, @Nullable String source, @Nullable UUID after, JsonNode params) {
        String account = null;
        if (source == null) {
            requireFollowable(group, requireNonNull(after), params);
        } else {
            RegisteredSource found = sources.require(group.owner(), source);
            found.check(params);
            account = found.accountNameOf(group.tenantId());
        }
        jdbc.sql("INSERT INTO task_loads (group_key, tenant_id, params, account) VALUES (?, ?, ?, ?)")
                .params(Arrays.asList(group.key(), group.tenantId().value(), params.toString(), account))
                .update();
        jdbc.sql("UPDATE task_groups SET source = ?, after_id = ?::uuid WHERE key = ?")
                .params(Arrays.asList(source, Objects.toString(after, null), group.key()))
                .update();
        return groups.byKey(group.key());
    }

    boolean anyDue() {
        return jdbc.sql("SELECT " + DUE + "LIMIT 1").query(ResultSet::next);
    }

    /** A tenant that has none running goes first. */
    Optional<Claim> claim() {
        return jdbc.sql("""
   UPDATE task_loads SET turn = turn + 1, claimed = true, free_at = %s WHERE group_key = (
     SELECT group_key %s
     ORDER BY l.tenant_id IN (SELECT tenant_id FROM task_loads WHERE claimed AND free_at > now()), free_at LIMIT 1 FOR UPDATE OF l SKIP LOCKED)
   RETURNING group_key, turn, params, account, context, failures""".formatted(TERM_END, DUE))
                .query((row, n) -> new Claim(
                        row.getLong(1),
                        row.getLong(2),
                        ExactJson.parse(row.getString(3)),
                        row.getString(4),
                        contextIn(row.getBytes(5)),
                        row.getInt(6)))
                .optional();
    }

    /** Returns whether it still holds the load. In a transaction, it then does so until the commit. */
    boolean renew(Claim claim) {
        return change(claim, "free_at = " + TERM_END);
    }

    void notePage(Claim claim, ExecutionContext context) {
        try {
            change(claim, "context = ?, failures = 0", (Object) CONTEXTS.serializeToByteArray(context.toMap()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        noteError(claim, null);
    }

    /** Returns false if the source has named this position before. */
    boolean noteVisit(Claim claim, String position) {
        return jdbc.sql("INSERT INTO task_appends VALUES (?, ?, '') ON CONFLICT DO NOTHING")
                        .params(claim.groupKey(), DigestUtils.sha256Hex(position))
                        .update()
                > 0;
    }

    /** Keeps the group's items from running until all are loaded. */
    void holdItems(Claim claim) {
        jdbc.sql("UPDATE task_groups SET held = true WHERE key = ? AND NOT held")
                .param(claim.groupKey())
                .update();
    }

    void noteError(Claim claim, @Nullable String error) {
        jdbc.sql("UPDATE task_groups SET load_error = :error WHERE key = :key AND load_error IS DISTINCT FROM :error")
                .param("error", error, Types.VARCHAR)
                .param("key", claim.groupKey())
                .update();
    }

    void release(Claim claim, Duration wait, int failures) {
        change(
                claim,
                "claimed = false, free_at = now() + make_interval(secs => ?), failures = ?",
                wait.toSeconds(),
                failures);
    }

    void delete(Claim claim) {
        jdbc.sql(
                        "WITH visits AS (DELETE FROM task_appends WHERE group_key = :key) DELETE FROM task_loads WHERE group_key = :key")
                .param("key", claim.groupKey())
                .update();
    }

    private static ExecutionContext contextIn(byte @Nullable [] stored) {
        try {
            return new ExecutionContext(stored == null ? Map.of() : CONTEXTS.deserializeFromByteArray(stored));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean change(Claim claim, String assignments, Object... values) {
        return jdbc.sql("UPDATE task_loads SET " + assignments + " WHERE group_key = ? AND turn = ? AND claimed")
                        .params(values)
                        .param(claim.groupKey())
                        .param(claim.turn())
                        .update()
                > 0;
    }

    /** The lock makes a cancel of the earlier group either come first, or see this one. */
    private void requireFollowable(TaskGroup group, UUID after, JsonNode params) {
        if (!params.isObject() || !params.isEmpty()) {
            throw Problem.invalid("after", "takes the earlier group's items, so the request has no body.");
        }
        TaskGroup earlier = groups.byId(after)
                .filter(found -> found.tenantId().equals(group.tenantId()))
                .orElseThrow(() -> Problem.notFound("task group", after.toString()));
        if (groups.lock(earlier.key()).status() == TaskGroupStatus.CANCELLED) {
            throw Problem.conflict("The earlier group is cancelled, so none can follow it.");
        }
    }
}
