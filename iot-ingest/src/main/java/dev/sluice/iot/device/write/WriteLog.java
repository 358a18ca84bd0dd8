package dev.sluice.iot.device.write;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.audit.AuditLog;
import dev.sluice.core.database.RestoreCheck;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** Finds pending writes, and ends each with its outcome and its line in the audit log. */
@Repository
class WriteLog {

    private static final String WRITES = """
            SELECT w.*, t.name AS tenant, d.name AS device, d.revision, p.name AS point
            FROM point_writes w JOIN devices d ON d.id = w.device_id JOIN tenants t ON t.id = d.tenant_id JOIN points p ON p.id = w.point_id
            """;
    private static final String PENDING = WRITES + " WHERE w.status = 'pending' ";

    private static final String UNCONFIRMED = "The value was sent without being confirmed, and may have landed.";

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final AuditLog audit;
    private final TransactionTemplate transaction;

    WriteLog(JdbcClient jdbc, JsonMapper json, AuditLog audit, TransactionTemplate transaction) {
        this.jdbc = jdbc;
        this.json = json.rebuild()
                .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .build();
        this.audit = audit;
        this.transaction = transaction;
    }

    List<String> linksWithWork(String site) {
        return jdbc.sql("""
                SELECT DISTINCT d.link FROM point_writes w JOIN devices d ON d.id = w.device_id
                WHERE w.status = 'pending' AND w.deadline > now() AND d.site = ? AND d.link IS NOT NULL AND %s""".formatted(RestoreCheck.IS_DONE))
                .param(site)
                .query((row, n) -> row.getString(1))
                .list();
    }

    /** The oldest writes of a link, leaving out points whose last write may still be on its way. */
    List<Write> next(String site, String link, int limit) {
        return jdbc.sql(PENDING + """
                  AND d.site = ? AND d.link = ? AND d.enabled AND t.erasing_since IS NULL AND w.deadline > now()
                  AND NOT EXISTS (SELECT FROM point_write_marks m WHERE m.point_id = w.point_id AND m.priority = w.priority AND m.busy_until > now())
                ORDER BY w.due_at, w.accepted_at, w.group_id, w.item_index LIMIT ?""")
                .params(site, link, limit)
                .query(this::write)
                .list();
    }

    /** On any link of the site, if {@code link} is null. */
    Optional<Write> find(String site, @Nullable String link, long id) {
        return jdbc.sql(WRITES + " WHERE w.id = ? AND d.site = ? AND d.link = coalesce(?, d.link)")
                .params(id, site)
                .param(link)
                .query(this::write)
                .optional();
    }

    /** Fails the writes that can no longer be sent and are not on their way. */
    void endOverdue() {
        // Those that were withdrawn untouched have no outcome to audit, and may be many.
        jdbc.sql("""
                UPDATE point_writes SET status = 'failed', error_code = 'NOT_SENT', error = 'The write was withdrawn.'
                WHERE id IN (SELECT id FROM point_writes WHERE status = 'pending' AND withdrawn AND previous IS NULL FOR UPDATE SKIP LOCKED)""").update();
        transaction.executeWithoutResult(status -> jdbc.sql(PENDING + """
                AND w.deadline < clock_timestamp() AND coalesce(w.busy_until < clock_timestamp(), true)
                AND (NOT w.withdrawn OR w.previous IS NOT NULL) LIMIT 500 FOR UPDATE OF w SKIP LOCKED""")
                .query((row, n) -> Map.entry(write(row, n), overdue(row)))
                .list()
                .forEach(overdue -> end(overdue.getKey(), overdue.getValue())));
    }

    private static WriteOutcome overdue(ResultSet row) throws SQLException {
        if (row.getBoolean("withdrawn")) {
            return WriteOutcome.failed(WriteFailure.NOT_SENT, "The group was paused or cancelled.");
        }
        return row.getTimestamp("deadline").equals(row.getTimestamp("expires_at"))
                ? WriteOutcome.failed(WriteFailure.EXPIRED, "The write's deadline passed.")
                : WriteOutcome.failed(WriteFailure.NOT_SENT, "No poller got to the write in time.");
    }

    /** A confirmed write overrides a failure, which can only have been a guess; nothing overrides a success. */
    void end(Write write, WriteOutcome outcome) {
        WriteFailure failure = outcome.failure();
        transaction.executeWithoutResult(status -> jdbc.sql("""
                UPDATE point_writes SET status = :status, error_code = :code, read_back = :readBack,
                  error = :error::text || CASE WHEN previous IS NULL THEN '' ELSE ' ' || :unconfirmed END
                WHERE id = :id AND (status = 'pending' OR (status = 'failed' AND :status = 'succeeded'))
                RETURNING *, (SELECT tenant_id FROM devices WHERE id = device_id)""")
                .param("status", failure == null ? "succeeded" : "failed")
                .param("code", failure == null ? null : failure.name())
                .param("error", outcome.error())
                .param("unconfirmed", UNCONFIRMED)
                .param(
                        "readBack",
                        outcome.readBack() == null ? null : outcome.readBack().toString())
                .param("id", write.id())
                .query((row, n) -> Map.entry(new TenantId(row.getLong("tenant_id")), outcome(row)))
                .optional()
                .ifPresent(stored -> audit(stored.getKey(), write.label(), stored.getValue())));
    }

    void audit(TenantId tenant, Write.Label write, WriteOutcome outcome) {
        var detail = new LinkedHashMap<String, @Nullable Object>();
        detail.put("device", write.device());
        detail.put("point", write.point());
        detail.put(write.value().isNull() ? "release" : "value", write.value().isNull() ? true : write.value());
        detail.put("priority", write.priority());
        detail.put("outcome", outcome.failure() == null ? "succeeded" : WireNames.of(outcome.failure()));
        detail.put("previous", outcome.previous());
        detail.put("readBack", outcome.readBack());
        detail.put("taskGroupId", write.group());
        detail.put("index", write.index());
        audit.record(
                write.actor(),
                new Tenant(tenant, write.tenant()),
                "point-write",
                write.device() + "/" + write.point(),
                detail);
    }

    Map<Long, WriteOutcome> outcomesOf(Set<Long> ids) {
        var outcomes = new HashMap<Long, WriteOutcome>();
        jdbc.sql(
                        "SELECT w.*, asked FROM unnest(?::bigint[]) asked LEFT JOIN point_writes w ON w.id = asked WHERE w.status IS DISTINCT FROM 'pending'")
                .param(ids.stream().mapToLong(Long::longValue).toArray())
                .query(row -> {
                    outcomes.put(
                            row.getLong("asked"),
                            row.getString("status") == null
                                    ? WriteOutcome.failed(WriteFailure.UNKNOWN_DEVICE, "The device was deleted.")
                                    : outcome(row));
                });
        return outcomes;
    }

    /** A page of a held group's writes that were sent, confirmed or not. */
    SortedMap<Integer, WriteOutcome> sent(UUID group, int fromIndex) {
        var outcomes = new TreeMap<Integer, WriteOutcome>();
        jdbc.sql("""
                SELECT * FROM point_writes WHERE group_id = ? AND item_index >= ? AND previous IS NOT NULL
                ORDER BY item_index LIMIT 5000""").params(group, fromIndex).query(row -> {
            WriteOutcome outcome = outcome(row);
            boolean abandoned = row.getString("status").equals("pending");
            outcomes.put(
                    row.getInt("item_index"),
                    abandoned
                            ? new WriteOutcome(WriteFailure.NOT_SENT, UNCONFIRMED, outcome.previous(), null)
                            : outcome);
        });
        return outcomes;
    }

    /** Returns how many writes it deleted. A hold only has to outlast the calls that were under way. */
    int purgeBefore(Instant time) {
        jdbc.sql("DELETE FROM point_write_holds WHERE held_at < ?")
                .param(Timestamp.from(time))
                .update();
        return jdbc.sql("DELETE FROM point_writes WHERE deadline < ?")
                .param(Timestamp.from(time))
                .update();
    }

    private WriteOutcome outcome(ResultSet row) throws SQLException {
        String code = row.getString("error_code");
        String previous = row.getString("previous");
        String readBack = row.getString("read_back");
        if (row.getBoolean("withdrawn")
                && previous == null
                && WriteFailure.NOT_SENT.name().equals(code)) {
            return WriteOutcome.withdrawn();
        }
        return new WriteOutcome(
                code == null ? null : WriteFailure.valueOf(code),
                row.getString("error"),
                previous == null ? null : json.readTree(previous),
                readBack == null ? null : json.readTree(readBack));
    }

    private Write write(ResultSet row, int number) throws SQLException {
        return new Write(
                row.getLong("id"),
                new DeviceId(row.getLong("device_id")),
                row.getLong("revision"),
                new PointId(row.getLong("point_id")),
                row.getString("previous") != null,
                new Write.Label(
                        row.getObject("group_id", UUID.class),
                        row.getInt("item_index"),
                        row.getString("actor"),
                        row.getString("tenant"),
                        row.getString("device"),
                        row.getString("point"),
                        json.readTree(row.getString("value")),
                        row.getInt("priority")));
    }
}
