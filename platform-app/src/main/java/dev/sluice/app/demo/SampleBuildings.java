package dev.sluice.app.demo;

import dev.sluice.core.clock.InstallationTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.http.HttpMethod;

/** Two labelled buildings whose meters share a template, with one board for both and a report for each. */
final class SampleBuildings {

    private static final List<String> BUILDINGS = List.of("north", "south");
    private static final List<String> METERS = List.of("main", "flat-1", "flat-2", "flat-3");
    private static final int HOURS_OF_HISTORY = 40 * 24;
    private static final double HOUR = Duration.ofHours(1).toMillis();

    private final DemoClient owner;
    private final Instant start =
            InstallationTime.now().minus(Duration.ofHours(HOURS_OF_HISTORY)).truncatedTo(ChronoUnit.HOURS);

    SampleBuildings(DemoClient owner) {
        this.owner = owner;
        owner.put("/device-templates/flat-meter", Map.of("protocol", "push"));
        owner.csv(
                HttpMethod.PUT,
                "/device-templates/flat-meter/points",
                "name,unit,counter\nenergy,kWh,lifetime\npower,kW,\n");
        for (String building : BUILDINGS) {
            METERS.forEach(meter -> owner.put(
                    "/devices/" + building + "-" + meter,
                    Map.of("protocol", "push", "template", "flat-meter", "labels", Map.of("building", building))));
            owner.put(
                    "/reports/" + building + "-energy",
                    Map.of(
                            "query",
                            Map.of(
                                    "points",
                                    List.of(pattern("*", "energy")),
                                    "labels",
                                    Map.of("building", building),
                                    "bucket",
                                    "1d",
                                    "aggregates",
                                    List.of("increase"),
                                    "formulas",
                                    Map.of("common areas", "sum('*-main', 'energy') - sum('*-flat-*', 'energy')")),
                            "period",
                            "previous-month",
                            "cron",
                            "0 6 1 * *",
                            "timeZone",
                            "UTC",
                            "action",
                            "send-message"));
        }
        owner.post(
                "/values",
                IntStream.rangeClosed(0, HOURS_OF_HISTORY)
                        .boxed()
                        .flatMap(hour -> valuesAt(start.plus(Duration.ofHours(hour))))
                        .toList());
        owner.put(
                "/boards/building",
                Map.of(
                        "label",
                        "building",
                        "tiles",
                        List.of(
                                tile("value", "Power now", "*-main", "power"),
                                tile("value", "Meter reading", "*-main", "energy"),
                                tile("alarms", "Active alarms", "*", "*"),
                                tile("table", "Flats", "*-flat-*", "*"),
                                tile("trend", "Power today", "*", "power"),
                                tile("use", "Use by day", "*-flat-*", "energy"))));
    }

    void step() {
        owner.post("/values", valuesAt(InstallationTime.now()).toList());
    }

    /** Each meter's power follows the day, and its energy is that power's integral. */
    private Stream<Map<String, Object>> valuesAt(Instant time) {
        double hours = (double) Duration.between(start, time).toMillis() / HOUR;
        double turn = 2 * Math.PI / 24;
        return BUILDINGS.stream()
                .flatMap(building -> METERS.stream().flatMap(meter -> {
                    double size = (meter.equals("main") ? 7 : METERS.indexOf(meter))
                            * (0.4 + 0.1 * BUILDINGS.indexOf(building));
                    double power = size * (1 + 0.5 * Math.sin(turn * hours) + 0.3 * Math.sin(hours / 17));
                    double energy = size
                            * (1000 + hours - 0.5 * Math.cos(turn * hours) / turn - 0.3 * 17 * Math.cos(hours / 17));
                    return Stream.of(
                            value(building + "-" + meter, "power", power, time),
                            value(building + "-" + meter, "energy", energy, time));
                }));
    }

    private static Map<String, Object> value(String device, String point, double value, Instant time) {
        return Map.of(
                "device", device, "point", point, "value", Math.round(value * 100) / 100.0, "at", time.toString());
    }

    private static Map<String, Object> tile(String type, String title, String device, String point) {
        return Map.of("type", type, "title", title, "points", List.of(pattern(device, point)));
    }

    private static Map<String, String> pattern(String device, String point) {
        return Map.of("device", device, "point", point);
    }
}
