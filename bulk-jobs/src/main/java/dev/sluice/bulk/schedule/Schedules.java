package dev.sluice.bulk.schedule;

import dev.sluice.bulk.catalog.ActionRestricted;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.database.RestoreCheck;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The tables of schedules and their runs. */
@Component
class Schedules {
    static final String ACTION_LOST = "the tenant may no longer use the action";
    private static final int MOST_PER_TENANT = 100;
    private static final int RUNS_KEPT = 20;
    private static final String SELECT = """
            SELECT id, tenant_id, (SELECT t.name FROM tenants t WHERE t.id = tenant_id), name, action, cron, time_zone, priority,
                expire_after_ms, item_count, saved_by, next_at, stopped_because, source
            FROM schedules WHERE\s""";

    private final JdbcClient jdbc;
    private final Actions actions;

    Schedules(JdbcClient jdbc, Actions actions) {
        this.jdbc = jdbc;
        this.actions = actions;
    }

    Schedule require(Tenant tenant, String name) {
        return where("tenant_id = ? AND name = ?", tenant.id().value(), name).stream()
                .findAny()
                .orElseThrow(() -> Problem.notFound("schedule", name));
    }

    /** In order of id. A null tenant stands for all. */
    List<Schedule> list(@Nullable Long tenant, long afterId, int most) {
        return where("coalesce(tenant_id = ?::bigint, true) AND id > ? ORDER BY id LIMIT ?", tenant, afterId, most);
    }

    /** To the microsecond, since a run takes its place among other writes from it. */
    Instant now() {
        return jdbc.sql("SELECT now()").query(Timestamp.class).single().toInstant();
    }

    /** None until it is known whether the database has gone back in time, and so whether they have run before. */
    List<Schedule> due() {
        return where("next_at <= now() AND " + RestoreCheck.IS_DONE + " ORDER BY next_at LIMIT 100");
    }

    /** Keeps it from being fired or changed elsewhere until the transaction ends. */
    Optional<Schedule> lock(long id) {
        return where("id = ? FOR UPDATE", id).stream().findAny();
    }

    /** A JSON array, or the object of its source's parameters. */
    String itemsOf(Schedule schedule) {
        return jdbc.sql("SELECT items FROM schedules WHERE id = ?")
                .param(schedule.id())
                .query(String.class)
                .optional()
                .orElseThrow(() -> Problem.notFound("schedule", schedule.name()));
    }

    /** An edit that leaves the times alone keeps the next, so that a run which is due this moment is neither lost nor repeated. */
    @Transactional
    void save(Schedule schedule, String items) {
        actions.hold(schedule.tenant(), schedule.action());
        jdbc.sql("SELECT pg_advisory_xact_lock(hashtextextended('sluice schedules', ?))")
                .param(schedule.tenant().id().value())
                .query(ResultSet::next);
        jdbc.sql("""
                INSERT INTO schedules AS s (tenant_id, name, action, cron, time_zone, priority, expire_after_ms, item_count, items, saved_by, next_at, source)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?::timestamptz, ?) ON CONFLICT (tenant_id, name) DO UPDATE
                SET (action, cron, time_zone, priority, expire_after_ms, item_count, items, saved_by, source, stopped_because, next_at) = (
                    excluded.action, excluded.cron, excluded.time_zone, excluded.priority, excluded.expire_after_ms,
                    excluded.item_count, excluded.items, excluded.saved_by, excluded.source, NULL,
                    CASE WHEN (s.cron, s.time_zone) = (excluded.cron, excluded.time_zone) AND excluded.next_at IS NOT NULL
                        THEN coalesce(s.next_at, excluded.next_at) ELSE excluded.next_at END)""")
                .params(Arrays.asList(
                        schedule.tenant().id().value(),
                        schedule.name(),
                        schedule.action(),
                        schedule.cron(),
                        schedule.timeZone(),
                        schedule.priority().weight(),
                        schedule.expireAfter().toMillis(),
                        schedule.itemCount(),
                        items,
                        schedule.savedBy(),
                        Objects.toString(schedule.nextAt(), null),
                        schedule.source()))
                .update();
        if (list(schedule.tenant().id().value(), 0, MOST_PER_TENANT + 1).size() > MOST_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MOST_PER_TENANT + " schedules. Delete one first.");
        }
    }

    void delete(Schedule schedule) {
        jdbc.sql("DELETE FROM schedules WHERE id = ?").param(schedule.id()).update();
    }

    void moveOn(Schedule schedule, @Nullable Instant nextAt, @Nullable String stoppedBecause) {
        jdbc.sql("UPDATE schedules SET next_at = ?::timestamptz, stopped_because = ? WHERE id = ?")
                .params(Arrays.asList(Objects.toString(nextAt, null), stoppedBecause, schedule.id()))
                .update();
    }

    /** They stay stopped if the action comes back, until someone with its scopes saves them again. */
    @EventListener
    void stopThoseOfOthers(ActionRestricted restricted) {
        jdbc.sql(
                        "UPDATE schedules SET next_at = NULL, stopped_because = ? WHERE action = ? AND next_at IS NOT NULL AND tenant_id NOT IN (SELECT id FROM tenants WHERE name = ANY (?))")
                .params(ACTION_LOST, restricted.action(), restricted.tenants().toArray(String[]::new))
                .update();
    }

    /** A run that has not ended is always kept, since the next must not overlap it. */
    void record(Schedule schedule, ScheduleRun run) {
        jdbc.sql(
                        "INSERT INTO schedule_runs (schedule_id, due_at, task_group_id, skipped_because) VALUES (?, ?::timestamptz, ?::uuid, ?)")
                .params(Arrays.asList(
                        schedule.id(), run.at().toString(), Objects.toString(run.taskGroupId(), null), run.reason()))
                .update();
        jdbc.sql("""
                DELETE FROM schedule_runs WHERE schedule_id = :id
                    AND id <= (SELECT id FROM schedule_runs WHERE schedule_id = :id ORDER BY id DESC OFFSET :kept LIMIT 1)
                    AND NOT EXISTS (SELECT FROM task_groups g WHERE g.id = task_group_id AND finished_at IS NULL)""").param("id", schedule.id()).param("kept", RUNS_KEPT).update();
    }

    /** A run that a restore has paused is overtaken by the next, or it would stop the schedule until somebody looked. */
    boolean hasOpenRun(Schedule schedule) {
        return jdbc.sql(
                        "SELECT FROM schedule_runs JOIN task_groups g ON g.id = task_group_id WHERE schedule_id = ? AND finished_at IS NULL AND pause_reason IS DISTINCT FROM 'restored'")
                .param(schedule.id())
                .query(ResultSet::next);
    }

    /** Newest first. */
    List<ScheduleRun> runsOf(Schedule schedule) {
        return jdbc.sql("""
                        SELECT r.due_at, task_group_id, skipped_because, status, total, succeeded, failed
                        FROM schedule_runs r LEFT JOIN task_groups g ON g.id = task_group_id WHERE schedule_id = ? ORDER BY r.id DESC""").param(schedule.id()).query((row, n) -> runOf(row)).list();
    }

    private static ScheduleRun runOf(ResultSet row) throws SQLException {
        ScheduleRun run =
                ScheduleRun.of(row.getTimestamp(1).toInstant(), row.getObject(2, UUID.class), row.getString(3));
        String status = row.getString(4);
        return status == null
                ? run
                : run.with(new ScheduleRun.RunOutcome(
                        WireNames.parse(TaskGroupStatus.class, status), row.getInt(5), row.getInt(6), row.getInt(7)));
    }

    private List<Schedule> where(String clause, @Nullable Object... parameters) {
        return jdbc.sql(SELECT + clause)
                .params(Arrays.asList(parameters))
                .query((row, n) -> new Schedule(
                        row.getLong(1),
                        new Tenant(new TenantId(row.getLong(2)), row.getString(3)),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getString(7),
                        Priority.ofWeight(row.getInt(8)),
                        Duration.ofMillis(row.getLong(9)),
                        row.getInt(10),
                        row.getString(11),
                        Optional.ofNullable(row.getTimestamp(12))
                                .map(Timestamp::toInstant)
                                .orElse(null),
                        row.getString(13),
                        row.getString(14)))
                .list();
    }
}
