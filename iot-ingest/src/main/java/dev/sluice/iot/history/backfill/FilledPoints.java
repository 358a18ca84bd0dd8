package dev.sluice.iot.history.backfill;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.history.PastValues;
import dev.sluice.iot.pipeline.push.PushedPoints;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the points that a file names. As with pushing, those that a push device lacks are created. */
final class FilledPoints {
    private static final int MOST = 10_000;

    private final Map<List<String>, FilledPoint> byGivenName = new HashMap<>();
    private final Map<List<String>, FilledPoint> byName = new LinkedHashMap<>();
    private final Catalog catalog;
    private final TenantId tenant;
    private final PointStore store;
    private final PastValues values;

    FilledPoints(Catalog catalog, TenantId tenant, PointStore store, PastValues values) {
        this.catalog = catalog;
        this.tenant = tenant;
        this.store = store;
        this.values = values;
    }

    FilledPoint named(String device, String point, long line) {
        return byGivenName.computeIfAbsent(List.of(device, point), any -> find(device, point, line));
    }

    List<FilledPoint> all() {
        return byName.values().stream()
                .filter(point -> point.values.times().getCount() > 0)
                .toList();
    }

    private FilledPoint find(String deviceName, String given, long line) {
        if (byGivenName.size() == MOST) {
            throw Problem.tooLarge("A file has values of at most " + MOST + " points. Split it.");
        }
        KnownDevice device = catalog.device(tenant, deviceName);
        if (device == null || !device.owner().id().equals(tenant)) {
            throw Problem.invalid(
                    line,
                    ValueColumns.DEVICE,
                    "the tenant has no device " + Problem.quote(deviceName) + " of its own.");
        }
        String name = spelling(device, given);
        Point known = store.find(device.id(), name).orElse(null);
        if (known == null
                && (device.site() != null || !PushedPoints.NAME.matcher(name).matches())) {
            throw Problem.invalid(
                    line,
                    ValueColumns.POINT,
                    "%s has no point %s. If that is a column, pass map=POINT:%s or map=ignore:%<s."
                            .formatted(Problem.quote(deviceName), Problem.quote(name), Problem.shorten(name)));
        }
        return byName.computeIfAbsent(
                List.of(deviceName, name), any -> new FilledPoint(deviceName, name, known, values.addPoint()));
    }

    /** A name in other letter case means the point, if only one fits. */
    private static String spelling(KnownDevice device, String given) {
        List<String> alike = device.points().containsKey(given)
                ? List.of()
                : device.points().keySet().stream()
                        .filter(given::equalsIgnoreCase)
                        .toList();
        return alike.size() == 1 ? alike.get(0) : given;
    }
}
