package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Counts the points that a rule matches, and finds out whether it can fire on them. */
@Component
@ConditionalOnRole(Role.API)
class RuleReview {
    private static final int MOST_PATTERNS_NAMED = 5;
    private static final int POINTS_LOOKED_AT = 2000;

    record Verdict(int matchedPoints, List<String> warnings) {}

    private final Catalogs catalogs;
    private final JdbcClient jdbc;

    RuleReview(Catalogs catalogs, JdbcClient jdbc) {
        this.catalogs = catalogs;
        this.jdbc = jdbc;
    }

    Verdict of(AlarmRule rule) {
        Catalog catalog = catalogs.current();
        TenantId tenant = rule.tenant().id();
        List<VisiblePoint> points = catalog.select(tenant, rule.points()).toList();
        var warnings = new ArrayList<String>();
        rule.points().unmatched(points, catalog.labelsFor(tenant)).stream()
                .limit(MOST_PATTERNS_NAMED)
                .forEach(pattern -> warnings.add(unmatched(catalog, tenant, pattern)));
        List<KnownDevice> devices = points.stream()
                .map(VisiblePoint::device)
                .distinct()
                .flatMap(id -> Stream.ofNullable(catalog.device(id)))
                .toList();
        long pushing = devices.stream().filter(device -> device.site() == null).count();
        if (rule.trigger().condition() == Condition.OFFLINE && pushing > 0) {
            warnings.add("It can't fire on the push or calculated devices that it matches (" + pushing
                    + "), since nothing polls them. Use stale for those.");
        }
        if (rule.trigger().threshold() != null) {
            kindsOf(points)
                    .forEach((kind, count) -> mismatch(rule.trigger(), kind)
                            .ifPresent(why -> warnings.add("It can't fire on " + count + " of its points: " + why)));
        }
        return new Verdict(points.size(), warnings);
    }

    private static String unmatched(Catalog catalog, TenantId tenant, PointPattern pattern) {
        var device = new Glob(requireNonNull(pattern.device()).strip().toLowerCase(Locale.ROOT));
        var point = new Glob(requireNonNull(pattern.point()).strip().toLowerCase(Locale.ROOT));
        String hint = catalog.devices(tenant, PointSelector.EVERY_POINT)
                .filter(one -> device.matches(one.nameFor(tenant).toLowerCase(Locale.ROOT)))
                .flatMap(one -> one.pointsFor(tenant, name -> point.matches(name.toLowerCase(Locale.ROOT))))
                .findFirst()
                .map(near -> " Names must match exactly, in capitals too: there is " + near.deviceName() + " / "
                        + near.name() + ".")
                .orElse("");
        return pattern.text() + " matches no point." + (pattern.labels() == null ? hint : "");
    }

    /** Counts points by the JSON type of their newest value, or by their Modbus type if they have none. */
    private Map<String, Long> kindsOf(List<VisiblePoint> points) {
        var kinds = new TreeMap<String, Long>();
        jdbc.sql("""
                SELECT coalesce(nullif(json_typeof(value), 'null'),
                                CASE WHEN settings ->> 'type' = 'bool' THEN 'boolean' WHEN settings ->> 'type' = 'string' THEN 'string'
                                     WHEN settings ->> 'type' ~ 'int|float' THEN 'number' ELSE 'unknown' END), count(*)
                FROM points LEFT JOIN point_values ON point_id = id WHERE id = ANY (?) GROUP BY 1""")
                .param(points.stream()
                        .limit(POINTS_LOOKED_AT)
                        .mapToLong(point -> point.id().value())
                        .toArray())
                .query(row -> {
                    kinds.put(row.getString(1), row.getLong(2));
                });
        return kinds;
    }

    private static Optional<String> mismatch(Trigger trigger, String kind) {
        boolean wantsText = trigger.threshold() instanceof String;
        String threshold = ValueJson.scalar(trigger.threshold());
        return Optional.ofNullable(
                switch (kind) {
                    case "string" -> wantsText ? null : "they hold text, and " + threshold + " is none.";
                    case "number" ->
                        wantsText
                                ? "they hold numbers, and " + threshold + " is text. For a named state, use its number."
                                : null;
                    case "boolean" ->
                        breaches(trigger, true) || breaches(trigger, false)
                                ? null
                                : "they hold true or false. Use equals with true or false, in small letters and without quotes.";
                    default -> null;
                });
    }

    private static boolean breaches(Trigger trigger, boolean value) {
        return trigger.judge(new Sample(0, value, Quality.GOOD, null)) == Trigger.Verdict.BREACH;
    }
}
