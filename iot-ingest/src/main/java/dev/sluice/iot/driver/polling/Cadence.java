package dev.sluice.iot.driver.polling;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.Point;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The points of a device that share a poll interval, and when they are due. */
final class Cadence {

    final List<Point> points;
    final Timetable timetable;
    long due = System.nanoTime();

    private Cadence(List<Point> points, Timetable timetable) {
        this.points = points;
        this.timetable = timetable;
    }

    /** At least one, the fastest first. */
    static List<Cadence> of(Assignment assignment) {
        Duration usual = assignment.device().definition().pollInterval();
        Map<Duration, List<Point>> byInterval = assignment.points().stream()
                .collect(Collectors.groupingBy(
                        point -> requireNonNullElse(point.definition().traits().pollInterval(), usual),
                        TreeMap::new,
                        Collectors.toList()));
        return (byInterval.isEmpty() ? Map.of(usual, List.<Point>of()) : byInterval)
                .entrySet().stream()
                        .map(group -> new Cadence(group.getValue(), Timetable.of(assignment.device(), group.getKey())))
                        .toList();
    }
}
