package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.PointPattern;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The table of recalculations. */
@Repository
@ConditionalOnRole({Role.API, Role.PIPELINE})
class Recalculations {

    private static final int MOST_UNFINISHED = 20;

    /** Those that are kept of a tenant, with their executions. */
    private static final int MOST_KEPT = 100;

    private static final String SELECT =
            "SELECT r.*, t.name AS tenant FROM recalculations r JOIN tenants t ON t.id = tenant_id ";

    enum RecalculationStatus {
        RUNNING,
        COMPLETED,
        FAILED
    }

    /**
     * @param points how many it covers, with those that read them
     * @param written the results that were new or had changed
     */
    record Recalculation(
            UUID id,
            String tenant,
            String device,
            String point,
            Instant from,
            Instant to,
            RecalculationStatus status,
            int points,
            int pointsDone,
            long written,
            @Nullable String error,
            Instant createdAt) {}

    /** The first {@code done} points are finished, and the next up to {@code reached}. */
    record Progress(UUID id, long tenant, List<Long> points, long from, long to, int done, long reached) {}

    private final JdbcClient jdbc;

    Recalculations(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @Transactional
    UUID add(TenantId tenant, PointPattern pattern, long[] points, long from, long to) {
        if (jdbc.sql("SELECT count(*) FROM recalculations WHERE tenant_id = ? AND finished_at IS NULL")
                        .param(tenant.value())
                        .query(Long.class)
                        .single()
                >= MOST_UNFINISHED) {
            throw Problem.conflict(
                    "A tenant has at most " + MOST_UNFINISHED + " recalculations under way. Wait for one to end.");
        }
        jdbc.sql("""
  WITH old AS (
      DELETE FROM recalculations WHERE id IN (
          SELECT id FROM recalculations WHERE tenant_id = ? AND finished_at IS NOT NULL ORDER BY created_at DESC OFFSET ?)
      RETURNING job_instance_id)
  DELETE FROM batch_job_instance WHERE job_instance_id IN (TABLE old)""").params(tenant.value(), MOST_KEPT).update();
        return jdbc.sql(
                        "INSERT INTO recalculations (tenant_id, device, point, from_at, to_at, reached, points) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id")
                .params(
                        tenant.value(),
                        requireNonNull(pattern.device()),
                        requireNonNull(pattern.point()),
                        from,
                        to,
                        from,
                        points)
                .query(UUID.class)
                .single();
    }

    /** Newest first. */
    List<Recalculation> of(TenantId tenant) {
        return jdbc.sql(SELECT + "WHERE tenant_id = ? ORDER BY created_at DESC")
                .param(tenant.value())
                .query(Recalculations::shown)
                .list();
    }

    Optional<Recalculation> find(@Nullable Long tenant, UUID id) {
        return jdbc.sql(SELECT + "WHERE r.id = :id AND (:tenant::bigint IS NULL OR tenant_id = :tenant)")
                .param("id", id)
                .param("tenant", tenant)
                .query(Recalculations::shown)
                .optional();
    }

    /** The one that has waited longest, among those of other tenants than {@code except}. */
    Optional<Progress> next(long except) {
        return jdbc.sql(
                        "SELECT * FROM recalculations WHERE finished_at IS NULL AND tenant_id <> ? ORDER BY turn_at LIMIT 1")
                .param(except)
                .query((row, n) -> new Progress(
                        row.getObject("id", UUID.class),
                        row.getLong("tenant_id"),
                        List.of((Long[]) row.getArray("points").getArray()),
                        row.getLong("from_at"),
                        row.getLong("to_at"),
                        row.getInt("done"),
                        row.getLong("reached")))
                .optional();
    }

    void noteJob(Progress progress, long instance) {
        jdbc.sql("UPDATE recalculations SET job_instance_id = ? WHERE id = ?")
                .params(instance, progress.id())
                .update();
    }

    void note(Progress progress, int written) {
        jdbc.sql("UPDATE recalculations SET done = ?, reached = ?, written = written + ?, turn_at = now() WHERE id = ?")
                .params(progress.done(), progress.reached(), written, progress.id())
                .update();
    }

    void finish(UUID id, @Nullable String error) {
        jdbc.sql("UPDATE recalculations SET finished_at = now(), error = ? WHERE id = ?")
                .param(error)
                .param(id)
                .update();
    }

    private static Recalculation shown(ResultSet row, int number) throws SQLException {
        String error = row.getString("error");
        RecalculationStatus end = error == null ? RecalculationStatus.COMPLETED : RecalculationStatus.FAILED;
        return new Recalculation(
                row.getObject("id", UUID.class),
                row.getString("tenant"),
                row.getString("device"),
                row.getString("point"),
                Instant.ofEpochMilli(row.getLong("from_at")),
                Instant.ofEpochMilli(row.getLong("to_at")),
                row.getTimestamp("finished_at") == null ? RecalculationStatus.RUNNING : end,
                ((Long[]) row.getArray("points").getArray()).length,
                row.getInt("done"),
                row.getLong("written"),
                error,
                row.getTimestamp("created_at").toInstant().truncatedTo(ChronoUnit.MILLIS));
    }
}
