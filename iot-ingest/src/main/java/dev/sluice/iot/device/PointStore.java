package dev.sluice.iot.device;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.page.SearchText;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.TextSize;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Reads and replaces point lists. */
@Repository
public class PointStore {

    private static final int ROWS_PER_STATEMENT = 2000;
    private static final int MOST_NAMES = 200_000;

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final ConfigVersions versions;

    public PointStore(JdbcClient jdbc, JsonMapper json, ConfigVersions versions) {
        this.versions = versions;
        this.jdbc = jdbc;
        this.json = json;
    }

    /** In the order of the list. */
    public List<Point> of(DeviceId device) {
        return jdbc.sql("SELECT * FROM points WHERE device_id = ? AND NOT removed ORDER BY position, id")
                .param(device.value())
                .query((row, n) -> {
                    RequestMemory.hold(
                            250 + TextSize.bytesOf(row.getString("name")) + TextSize.bytesOf(row.getString("traits")));
                    return point(row, n);
                })
                .list();
    }

    public Optional<Point> find(DeviceId device, String name) {
        return jdbc.sql("SELECT * FROM points WHERE device_id = ? AND name = ? AND NOT removed")
                .params(device.value(), name)
                .query(this::point)
                .optional();
    }

    /** The points whose names hold {@code text}, in the order of the list. */
    public Page<Point> page(DeviceId device, String text, PageRequest request) {
        List<Point> rows = jdbc.sql("""
                SELECT * FROM points
                WHERE device_id = :device AND NOT removed AND name ~ :text
                  AND (position, id) > (coalesce((SELECT position FROM points WHERE id = :after AND device_id = :device), -1), :after)
                ORDER BY position, id LIMIT :limit""")
                .param("device", device.value())
                .param("text", SearchText.pattern(text))
                .param("after", request.afterLong(0))
                .param("limit", request.fetchSize())
                .query(this::point)
                .list();
        return request.page(rows, point -> point.id().value());
    }

    /** Points keep their ids, and so their history, by name. */
    public void replace(DeviceId device, List<PointDefinition> points) {
        jdbc.sql(
                        "UPDATE points SET removed = true WHERE device_id = ? AND NOT removed AND name NOT IN (SELECT unnest(?::text[]))")
                .params(
                        device.value(),
                        points.stream().map(PointDefinition::name).toArray(String[]::new))
                .update();
        for (int from = 0; from < points.size(); from += ROWS_PER_STATEMENT) {
            upsert(device, from, points.subList(from, Math.min(points.size(), from + ROWS_PER_STATEMENT)));
        }
        long names = jdbc.sql("SELECT count(*) FROM points WHERE device_id = ?")
                .param(device.value())
                .query(Long.class)
                .single();
        if (names > MOST_NAMES && !points.isEmpty()) {
            throw Problem.conflict("A device has at most " + MOST_NAMES
                    + " points, counting the removed ones whose history it keeps. Use another device.");
        }
        jdbc.sql("UPDATE devices SET revision = revision + 1 WHERE id = ?")
                .param(device.value())
                .update();
        versions.changed(DeviceStore.TOPIC, device.value());
    }

    /** False if another point of the device, even a removed one, has the name. */
    public boolean rename(PointId point, String name) {
        return jdbc.sql("""
                UPDATE points p SET name = :name
                WHERE id = :id AND NOT EXISTS (SELECT FROM points WHERE device_id = p.device_id AND name = :name)""").param("name", name).param("id", point.value()).update() == 1;
    }

    private void upsert(DeviceId device, int firstPosition, List<PointDefinition> points) {
        jdbc.sql("""
                INSERT INTO points (device_id, position, name, unit, scale, "offset", deadband, writable, min, max, settings, traits)
                SELECT ?, ? + n, name, unit, scale, "offset", deadband, writable, min, max, settings, nullif(traits, ?::jsonb)
                FROM ROWS FROM (jsonb_to_recordset(?::jsonb) AS (name text, unit text, scale numeric, "offset" numeric,
                                deadband numeric, writable boolean, min numeric, max numeric, settings jsonb, traits jsonb))
                     WITH ORDINALITY AS listed(name, unit, scale, "offset", deadband, writable, min, max, settings, traits, n)
                ON CONFLICT (device_id, name) DO UPDATE SET
                  removed = false, position = excluded.position, unit = excluded.unit, scale = excluded.scale,
                  "offset" = excluded."offset", deadband = excluded.deadband, writable = excluded.writable,
                  min = excluded.min, max = excluded.max, settings = excluded.settings, traits = excluded.traits""")
                .params(
                        device.value(),
                        firstPosition,
                        json.writeValueAsString(PointTraits.NONE),
                        json.writeValueAsString(points))
                .update();
    }

    private Point point(ResultSet row, int number) throws SQLException {
        String traits = row.getString("traits");
        return new Point(
                new PointId(row.getLong("id")),
                new PointDefinition(
                        row.getString("name"),
                        row.getString("unit"),
                        row.getBigDecimal("scale"),
                        row.getBigDecimal("offset"),
                        row.getBigDecimal("deadband"),
                        row.getBoolean("writable"),
                        row.getBigDecimal("min"),
                        row.getBigDecimal("max"),
                        json.readValue(row.getString("settings"), new TypeReference<>() {}),
                        traits == null ? PointTraits.NONE : json.readValue(traits, PointTraits.class)));
    }
}
