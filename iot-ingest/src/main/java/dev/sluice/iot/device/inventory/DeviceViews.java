package dev.sluice.iot.device.inventory;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.page.SearchText;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.DeviceTags;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Lists devices with what their pollers last reported. */
@Repository
class DeviceViews {

    private static final String SELECT = """
            SELECT listed.*,
                   (SELECT count(*) FROM points WHERE device_id = listed.id AND NOT removed) AS point_count,
                   ARRAY(SELECT t.name FROM device_shares s JOIN tenants t ON t.id = s.tenant_id
                         WHERE s.device_id = listed.id ORDER BY 1) AS shared_with
            FROM (SELECT d.*, t.name AS tenant, h.last_error, h.warning, h.last_seen_at, unpolled,
                         CASE WHEN d.tenant_id <> :reader::bigint THEN t.name || ':' ELSE '' END || d.name AS shown_name,
                         CASE WHEN NOT d.enabled THEN 'DISABLED'
                              WHEN unpolled THEN 'UNKNOWN'
                            WHEN h.reported_at IS NULL OR h.reported_at < now() - interval '%d seconds' THEN 'UNKNOWN'
                              WHEN h.online THEN 'ONLINE' ELSE 'OFFLINE' END AS status
                  FROM devices d JOIN tenants t ON t.id = d.tenant_id LEFT JOIN device_health h ON h.device_id = d.id,
                     LATERAL (SELECT d.enabled AND d.link IS NOT NULL
                                     AND 'links:' || d.site NOT IN (SELECT unnest(lease_kinds) FROM nodes) AS unpolled) site
                  WHERE :reader::bigint IS NULL OR d.tenant_id = :reader
                     OR d.id IN (SELECT device_id FROM device_shares WHERE tenant_id = :reader)) listed
            """.formatted(DeviceStatus.SILENCE.toSeconds());

    /** A shared device has no labels for its guest. */
    private static final String LABELLED =
            "CASE WHEN shown_name = name THEN settings ELSE '{}' END @> ALL (ARRAY[:limit::jsonb, :chosen::jsonb])";

    private final JdbcClient jdbc;
    private final DeviceStore devices;

    DeviceViews(JdbcClient jdbc, DeviceStore devices) {
        this.jdbc = jdbc;
        this.devices = devices;
    }

    DeviceView of(Caller caller, Device device) {
        return jdbc.sql(SELECT + "WHERE id = :id AND " + LABELLED)
                .param("limit", settingsOf(caller.labels()))
                .param("chosen", "{}")
                .param("reader", caller.tenantIdOrNull())
                .param("id", device.id().value())
                .query((row, n) -> view(row, caller))
                .optional()
                .orElseThrow(() -> Problem.notFound("device", device.name()));
    }

    Page<DeviceView> list(
            Caller caller,
            @Nullable DeviceStatus status,
            @Nullable Boolean noPoller,
            String text,
            Map<String, String> labels,
            @Nullable String site,
            PageRequest request) {
        List<DeviceView> rows = jdbc.sql(SELECT + "WHERE " + LABELLED + " " + """
                AND (:site::text IS NULL OR (site = :site AND link IS NOT NULL AND shown_name = name))
                AND (:status::text IS NULL OR status = :status) AND unpolled = coalesce(:noPoller, unpolled) AND (shown_name ~ :text OR (shown_name = name
                    AND EXISTS (SELECT FROM jsonb_each_text(settings) WHERE starts_with(key, 'label:') AND substr(key, 7) || ':' || value ~ :text)))
                  AND (shown_name || chr(1) || tenant) COLLATE "C" > :after
                ORDER BY (shown_name || chr(1) || tenant) COLLATE "C" LIMIT :most""")
                .param("reader", caller.tenantIdOrNull())
                .param("status", status == null ? null : status.name())
                .param("noPoller", noPoller)
                .param("text", SearchText.pattern(text))
                .param("after", request.afterText().replace('\0', ' '))
                .param("most", request.fetchSize())
                .param("limit", settingsOf(caller.labels()))
                .param("chosen", settingsOf(labels))
                .param("site", site == null ? null : site.replace('\0', ' '))
                .query((row, n) -> view(row, caller))
                .list();
        return request.page(rows, view -> view.name() + '\1' + view.tenant());
    }

    private static String settingsOf(Map<String, String> labels) {
        return Labels.toJson(DeviceTags.LABELS.asSettings(labels));
    }

    private DeviceView view(ResultSet row, Caller caller) throws SQLException {
        Device device = devices.device(row, 0);
        DeviceDefinition definition = device.definition();
        String shownName = row.getString("shown_name");
        var settings = new TreeMap<String, Object>();
        if (shownName.equals(device.name())) {
            settings.put(
                    "sharedWith", List.of((String[]) row.getArray("shared_with").getArray()));
            settings.putAll(DeviceForm.shown(definition));
            settings.keySet()
                    .removeIf(setting ->
                            caller.isLimited() || DeviceTags.ofSetting(setting).isPresent());
            Map<String, String> labels = DeviceTags.LABELS.in(definition.settings());
            var parameters = new TreeMap<String, BigDecimal>();
            DeviceTags.PARAMETERS
                    .in(definition.settings())
                    .forEach((name, value) -> parameters.put(name, new BigDecimal(value)));
            if (!labels.isEmpty()) {
                settings.put(DeviceTags.LABELS.field, labels);
            }
            if (!parameters.isEmpty()) {
                settings.put(DeviceTags.PARAMETERS.field, parameters);
            }
        }
        OffsetDateTime lastSeen = row.getObject("last_seen_at", OffsetDateTime.class);
        return new DeviceView(
                device.tenant().name(),
                shownName,
                definition.protocol(),
                definition.enabled(),
                DeviceStatus.valueOf(row.getString("status")),
                row.getBoolean("unpolled"),
                row.getBoolean("unpolled") ? "its site has no poller" : row.getString("last_error"),
                Stream.ofNullable(row.getString("warning")).toList(),
                lastSeen == null ? null : lastSeen.toInstant(),
                row.getLong("point_count"),
                settings);
    }
}
