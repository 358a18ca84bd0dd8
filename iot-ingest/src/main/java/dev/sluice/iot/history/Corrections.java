package dev.sluice.iot.history;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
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

/** The stored corrections. They change no value: readers apply them, as {@link CorrectedSpans}. */
@Repository
@ConditionalOnRole(Role.API)
class Corrections {
    private static final int MAX_PER_TENANT = 10_000;

    private static final String OF_TENANT = """
            FROM value_corrections c JOIN points p ON p.id = c.point_id JOIN devices d ON d.id = p.device_id
            JOIN tenants t ON t.id = d.tenant_id WHERE (:tenant::bigint IS NULL OR t.id = :tenant)
            """;
    private static final String SELECT = "SELECT c.*, t.name AS tenant, d.name AS device, p.name AS point " + OF_TENANT;

    record Correction(
            UUID id,
            String tenant,
            String device,
            String point,
            Instant from,
            Instant to,
            String reason,
            String createdBy,
            Instant createdAt) {}

    private final JdbcClient jdbc;

    Corrections(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The same stretch again is the same correction, so one DELETE undoes a double click. */
    UUID add(TenantId tenant, PointId point, long from, long to, String reason, String actor) {
        if (jdbc.sql("SELECT count(*) " + OF_TENANT)
                        .param("tenant", tenant.value())
                        .query(Long.class)
                        .single()
                >= MAX_PER_TENANT) {
            throw Problem.conflict(
                    "A tenant has at most " + MAX_PER_TENANT + " corrections. Replace several with a longer one.");
        }
        return jdbc.sql("""
                INSERT INTO value_corrections (point_id, from_at, to_at, reason, created_by) VALUES (?, ?, ?, ?, ?)
                ON CONFLICT (point_id, from_at, to_at) DO UPDATE SET reason = excluded.reason RETURNING id""")
                .params(point.value(), from, to, reason, actor)
                .query(UUID.class)
                .single();
    }

    Page<Correction> list(TenantId tenant, @Nullable String device, @Nullable String point, PageRequest page) {
        List<Correction> all = jdbc.sql(SELECT)
                .param("tenant", tenant.value())
                .query(Corrections::of)
                .list();
        List<Correction> wanted = all.stream()
                .filter(one -> device == null || one.device().equals(device))
                .filter(one -> point == null || one.point().equals(point))
                .toList();
        return page.slice(
                wanted,
                one -> String.join(
                        "\n",
                        one.device(),
                        one.point(),
                        one.from().toString(),
                        one.id().toString()));
    }

    Optional<Correction> find(@Nullable Long tenant, UUID id) {
        return jdbc.sql(SELECT + "AND c.id = :id")
                .param("tenant", tenant)
                .param("id", id)
                .query(Corrections::of)
                .optional();
    }

    void delete(UUID id) {
        jdbc.sql("DELETE FROM value_corrections WHERE id = ?").param(id).update();
    }

    private static Correction of(ResultSet row, int number) throws SQLException {
        return new Correction(
                row.getObject("id", UUID.class),
                row.getString("tenant"),
                row.getString("device"),
                row.getString("point"),
                Instant.ofEpochMilli(row.getLong("from_at")),
                Instant.ofEpochMilli(row.getLong("to_at")),
                row.getString("reason"),
                row.getString("created_by"),
                row.getTimestamp("created_at").toInstant().truncatedTo(ChronoUnit.MILLIS));
    }
}
