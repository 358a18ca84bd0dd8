package dev.sluice.iot.report;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Times;
import dev.sluice.core.wire.WireFormat;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.DeviceRenamed;
import dev.sluice.iot.device.catalog.PatternsMoved;
import dev.sluice.iot.device.catalog.PointRenamed;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.history.query.QueryRequest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The table of reports. */
@Repository
@ConditionalOnRole(Role.API)
class ReportStore {

    private static final int MOST_PER_TENANT = 500;
    private static final int MOST_CHARS = 64 * 1024;
    private static final int RUNS_KEPT = 12;
    private static final JsonMapper JSON = WireFormat.mapper();
    private static final String SELECT =
            "SELECT r.*, t.name AS tenant FROM reports r JOIN tenants t ON t.id = tenant_id ";

    /** It has a task group or an {@code error}. {@code doubts} counts what its message names. */
    record ReportRun(
            Instant at,
            Instant from,
            Instant to,
            @Nullable UUID taskGroupId,
            int doubts,
            @Nullable String error) {}

    record SavedReport(
            long id,
            Tenant tenant,
            String name,
            ReportSettings settings,
            Instant nextAt,
            @Nullable String waitsFor,
            Instant sentUntil,
            List<ReportRun> runs) {
        QueryRequest query() {
            return requireNonNull(settings.query());
        }
    }

    private final JdbcClient jdbc;
    private final Catalogs catalogs;

    ReportStore(JdbcClient jdbc, Catalogs catalogs) {
        this.catalogs = catalogs;
        this.jdbc = jdbc;
    }

    List<SavedReport> of(@Nullable Long tenant) {
        return jdbc.sql(SELECT + "WHERE tenant_id = coalesce(?, tenant_id)")
                .param(tenant)
                .query(ReportStore::read)
                .list();
    }

    Optional<SavedReport> find(TenantId tenant, String name) {
        return jdbc.sql(SELECT + "WHERE tenant_id = ? AND r.name = ?")
                .params(tenant.value(), name)
                .query(ReportStore::read)
                .optional();
    }

    /** One that is due stays so through an edit. */
    @Transactional
    void save(TenantId tenant, String name, ReportSettings settings) {
        String text = JSON.writeValueAsString(settings);
        if (text.length() > MOST_CHARS) {
            throw Problem.tooLarge("A report's settings take up to " + MOST_CHARS / 1024 + " KB.");
        }
        Optional<SavedReport> before = find(tenant, name);
        // A period is the same days in any zone.
        Instant sentUntil = before.map(old -> old.sentUntil()
                        .atZone(Times.zone(old.settings().timeZone()))
                        .withZoneSameLocal(Times.zone(settings.timeZone()))
                        .toInstant())
                .orElse(Instant.EPOCH);
        Instant next = before.filter(old -> !old.nextAt().isAfter(InstallationTime.now()))
                .map(SavedReport::nextAt)
                .orElseGet(() -> settings.nextAfter(InstallationTime.now()));
        jdbc.sql("""
  INSERT INTO reports (tenant_id, name, settings, next_at, look_at) VALUES (:tenant, :name, :settings, :next, :next)
  ON CONFLICT (tenant_id, name) DO UPDATE SET settings = :settings, next_at = :next, look_at = :next, waits_for = NULL,
                    sent_until = CASE WHEN reports.sent_until = :sentBefore THEN :sent ELSE reports.sent_until END""")
                .params(Map.of("tenant", tenant.value(), "name", name, "settings", text, "next", Timestamp.from(next)))
                .param("sent", Timestamp.from(sentUntil))
                .param(
                        "sentBefore",
                        Timestamp.from(before.map(SavedReport::sentUntil).orElse(Instant.EPOCH)))
                .update();
        if (jdbc.sql("SELECT count(*) FROM reports WHERE tenant_id = ?")
                        .param(tenant.value())
                        .query(Long.class)
                        .single()
                > MOST_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MOST_PER_TENANT + " reports. Delete one first.");
        }
    }

    void delete(SavedReport report) {
        jdbc.sql("DELETE FROM reports WHERE id = ?").param(report.id()).update();
    }

    /** No other node looks at it for a few minutes. */
    Optional<SavedReport> takeDue() {
        return jdbc.sql("""
  WITH r AS (
      UPDATE reports SET look_at = now() + interval '5 minutes'
      WHERE id = (SELECT id FROM reports WHERE look_at <= now() ORDER BY look_at LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING *)
  SELECT r.*, t.name AS tenant FROM r JOIN tenants t ON t.id = tenant_id""").query(ReportStore::read).optional();
    }

    void waitFor(SavedReport report, String what, Duration rest) {
        jdbc.sql(
                        "UPDATE reports SET waits_for = ?, look_at = now() + ? * interval '1 second' WHERE id = ? AND next_at = ?")
                .params(what, rest.toSeconds(), report.id(), Timestamp.from(report.nextAt()))
                .update();
    }

    /** False if another node or an edit has moved it on. */
    boolean moveOn(SavedReport report, Instant sentUntil) {
        Timestamp next = Timestamp.from(report.settings().nextAfter(report.nextAt()));
        return jdbc.sql(
                                "UPDATE reports SET next_at = ?, look_at = ?, waits_for = NULL, sent_until = greatest(sent_until, ?) WHERE id = ? AND next_at = ?")
                        .params(next, next, Timestamp.from(sentUntil), report.id(), Timestamp.from(report.nextAt()))
                        .update()
                == 1;
    }

    void record(SavedReport report, ReportRun run) {
        jdbc.sql("UPDATE reports SET runs = jsonb_path_query_array(?::jsonb || runs::jsonb, '$[0 to " + (RUNS_KEPT - 1)
                        + "]')::text WHERE id = ?")
                .params(JSON.writeValueAsString(List.of(run)), report.id())
                .update();
    }

    @EventListener
    void follow(PatternsMoved moved) {
        rewrite(
                moved.tenant(),
                query -> query.naming(
                        query.points() == null ? null : moved.move().apply(query.points()), query.formulas()));
    }

    @EventListener
    void follow(DeviceRenamed rename) {
        for (TenantId viewer : rename.device().viewers()) {
            rewrite(viewer, query -> {
                if (query.formulas() == null) {
                    return query;
                }
                var formulas = new LinkedHashMap<>(query.formulas());
                formulas.replaceAll((name, text) ->
                        new Expression(text).withDeviceRenamed(rename.fromFor(viewer), rename.toFor(viewer)));
                return query.naming(query.points(), formulas);
            });
        }
    }

    @EventListener
    void check(PointRenamed rename) {
        rename.namesByViewer(catalogs.fresh())
                .forEach((viewer, devices) -> of(viewer.value()).stream()
                        .flatMap(report -> Stream.ofNullable(report.query().formulas()))
                        .flatMap(formulas -> formulas.values().stream())
                        .forEach(text ->
                                new Expression(text).checkPointRename("", devices, rename.from(), rename.to())));
    }

    private void rewrite(TenantId tenant, UnaryOperator<QueryRequest> change) {
        for (SavedReport report : of(tenant.value())) {
            QueryRequest next = change.apply(report.query());
            if (!next.equals(report.query())) {
                save(tenant, report.name(), report.settings().with(next));
            }
        }
    }

    private static SavedReport read(ResultSet row, int number) throws SQLException {
        RequestMemory.hold(4L * row.getString("settings").length() + 4000);
        return new SavedReport(
                row.getLong("id"),
                new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                row.getString("name"),
                JSON.readValue(row.getString("settings"), ReportSettings.class),
                row.getTimestamp("next_at").toInstant(),
                row.getString("waits_for"),
                row.getTimestamp("sent_until").toInstant(),
                List.of(JSON.readValue(row.getString("runs"), ReportRun[].class)));
    }
}
