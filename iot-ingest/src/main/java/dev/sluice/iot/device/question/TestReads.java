package dev.sluice.iot.device.question;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.polling.LinkPoller;
import dev.sluice.iot.driver.polling.PolledDevice;
import dev.sluice.iot.value.CentreClock;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one listed point, all of them, or whatever the driver lets a request name. */
final class TestReads {

    private static final int MOST_POINTS = 100;

    private TestReads() {}

    static Object run(LinkPoller linkPoller, DeviceId id, Map<String, @Nullable Object> request, CentreClock clock)
            throws DeviceException {
        Fields fields = Fields.of(request);
        String name = fields.text("point");
        if (name == null && !request.isEmpty()) {
            return linkPoller.use(
                    id, device -> device.patiently(() -> device.session().testRead(fields)));
        }
        List<Point> points = linkPoller.use(id, PolledDevice::points);
        if (name != null) {
            fields.rejectUnread("cannot be given with point.");
            fields.throwIfInvalid();
            return read(
                    linkPoller,
                    id,
                    points.stream()
                            .filter(point -> point.name().equals(name))
                            .findFirst()
                            .orElseThrow(() -> Problem.notFound("point", name)),
                    clock);
        }
        var items = new ArrayList<Object>();
        for (Point point : points.subList(0, Math.min(points.size(), MOST_POINTS))) {
            items.add(read(linkPoller, id, point, clock));
        }
        return Map.of("items", items);
    }

    /** Takes the link for one point at a time, so that polls go on in between. */
    private static Map<String, @Nullable Object> read(
            LinkPoller linkPoller, DeviceId id, Point point, CentreClock clock) throws DeviceException {
        return linkPoller.use(id, device -> {
            Reading reading = device.patiently(() -> device.session().read(point));
            var result = new LinkedHashMap<String, @Nullable Object>();
            result.put("point", point.name());
            result.put("value", reading.value());
            result.put(
                    "at",
                    Instant.ofEpochMilli(
                            point.definition().settings().containsKey("timePointer")
                                    ? reading.at()
                                    : clock.timeOf(reading.at()).orElse(reading.at())));
            result.put("quality", reading.quality());
            result.put("reason", reading.reason());
            try {
                result.putAll(device.session().inspect(point));
            } catch (DeviceException e) {
                if (reading.quality() != Quality.BAD) {
                    throw e;
                }
            }
            return result;
        });
    }
}
