package dev.sluice.iot.history;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.SeriesCodec;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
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
    private static final String IS_COVERED = """
    EXISTS (SELECT FROM value_corrections newer WHERE newer.point_id = c.point_id AND newer.layer > c.layer
        AND newer.kind IN ('bad', 'replaced') AND newer.from_at < c.to_at AND newer.to_at > c.from_at)""";
    private static final int BLOCKS_AT_ONCE = 64;
    private static final String SELECT = "SELECT c.*, t.name AS tenant, d.name AS device, p.name AS point " + OF_TENANT;

    /** One at a moment has {@code at}, which is also its {@code from} and its {@code to}. */
    record Correction(
            UUID id,
            String tenant,
            String device,
            String point,
            CorrectionKind kind,
            Instant from,
            Instant to,
            @Nullable Instant at,
            @Nullable BigDecimal factor,
            @Nullable BigDecimal oldFinal,
            @Nullable BigDecimal newInitial,
            String reason,
            String createdBy,
            Instant createdAt) {}

    record Draft(
            PointId point,
            CorrectionKind kind,
            long from,
            long to,
            @Nullable BigDecimal factor,
            @Nullable BigDecimal oldFinal,
            @Nullable BigDecimal newInitial,
            String reason) {}

    record Made(UUID id, long layer) {}

    private final JdbcClient jdbc;
    private final Settling settling;

    Corrections(JdbcClient jdbc, Settling settling) {
        this.jdbc = jdbc;
        this.settling = settling;
    }

    /** The same again is the same correction, so that a double click neither squares a factor nor needs undoing twice. */
    UUID add(TenantId tenant, Draft draft, String actor) {
        if (draft.kind().covers()) {
            settling.settle(draft.point().value());
        }
        return settling.alone(() -> repeated(draft).orElseGet(() -> {
            admit(tenant, 1);
            return insert(draft, actor).id();
        }));
    }

    void admit(TenantId tenant, int more) {
        long made = jdbc.sql("SELECT count(*) " + OF_TENANT + "AND kind <> 'rescaled'")
                .param("tenant", tenant.value())
                .query(Long.class)
                .single();
        if (made + more > MAX_PER_TENANT) {
            throw Problem.conflict(
                    "A tenant has at most " + MAX_PER_TENANT + " corrections. Replace several with a longer one.");
        }
    }

    /** Callers hold the compactor's lock. */
    Made insert(Draft draft, String actor) {
        return bound(draft, """
    INSERT INTO value_corrections (point_id, kind, from_at, to_at, factor, old_final, new_initial, reason, created_by)
    VALUES (:point, :kind, :from, :to, :factor, :oldFinal, :newInitial, :reason, :actor) RETURNING id, layer""").param("actor", actor).query(Made.class).single();
    }

    /** Once a stretch has other values than it had, correcting it again is no repeat. */
    private Optional<UUID> repeated(Draft draft) {
        return bound(
                        draft,
                        """
    UPDATE value_corrections c SET factor = :factor, old_final = :oldFinal, new_initial = :newInitial, reason = :reason
    WHERE (point_id, kind, from_at, to_at) = (:point, :kind, :from, :to) AND (kind = 'meter-change' OR NOT\s"""
                                + IS_COVERED
                                + " AND NOT EXISTS (SELECT FROM history_blocks WHERE point_id = c.layer)) RETURNING id")
                .query(UUID.class)
                .optional();
    }

    private JdbcClient.StatementSpec bound(Draft draft, String sql) {
        return jdbc.sql(sql)
                .param("point", draft.point().value())
                .param("kind", WireNames.of(draft.kind()))
                .param("from", draft.from())
                .param("to", draft.to())
                .param("factor", draft.factor())
                .param("oldFinal", draft.oldFinal())
                .param("newInitial", draft.newInitial())
                .param("reason", draft.reason());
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
        settling.alone(() -> {
            restageLaterValues(id);
            return jdbc.sql("""
    WITH gone AS (DELETE FROM value_corrections WHERE id = ? RETURNING *)
    INSERT INTO deleted_points SELECT unnest(ARRAY[layer, layer + 1]), d.id, d.tenant_id
    FROM gone JOIN points p ON p.id = point_id JOIN devices d ON d.id = p.device_id WHERE kind IN ('bad', 'replaced')""").param(id).update();
        });
    }

    /** What arrived after the correction goes back to its point, as if it arrived now. */
    private void restageLaterValues(UUID id) {
        jdbc.sql("SELECT c.point_id, count, " + IS_COVERED + ", " + PackedBlock.COLUMNS
                        + " FROM value_corrections c JOIN history_blocks b ON b.point_id = c.layer WHERE c.id = :id")
                .withFetchSize(BLOCKS_AT_ONCE)
                .params(Map.of("id", id, "dayStart", 0, "to", Long.MAX_VALUE))
                .query(row -> {
                    if (row.getBoolean(3)) {
                        throw Problem.conflict(
                                "A newer correction covers values that arrived after this one. Undo that one first.");
                    }
                    PackedBlock block = PackedBlock.of(row);
                    StagedRow.insert(
                            jdbc,
                            new BlockSpan(row.getLong(1), block.firstAt(), block.lastAt(), row.getInt(2)),
                            SeriesCodec.encode(block.decode()));
                });
    }

    private static Correction of(ResultSet row, int number) throws SQLException {
        Instant from = Instant.ofEpochMilli(row.getLong("from_at"));
        Instant to = Instant.ofEpochMilli(row.getLong("to_at"));
        return new Correction(
                row.getObject("id", UUID.class),
                row.getString("tenant"),
                row.getString("device"),
                row.getString("point"),
                WireNames.parse(CorrectionKind.class, row.getString("kind")),
                from,
                to,
                from.equals(to) ? from : null,
                row.getBigDecimal("factor"),
                row.getBigDecimal("old_final"),
                row.getBigDecimal("new_initial"),
                row.getString("reason"),
                row.getString("created_by"),
                row.getTimestamp("created_at").toInstant().truncatedTo(ChronoUnit.MILLIS));
    }
}
