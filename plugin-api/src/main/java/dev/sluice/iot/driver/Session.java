package dev.sluice.iot.driver;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Reading;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A driver's conversation with one device. No call may wait longer than the device's timeout for any one reply.
 * Values are scaled, as {@link Scaling} does it.
 */
public interface Session extends AutoCloseable {

    /**
     * Reads the points that are due. A fault of one point is a bad reading; an exception means that the device
     * cannot be reached, and Sluice then marks bad every point that was not reported.
     */
    void poll(Consumer<Reading> readings) throws DeviceException;

    /** Reads the points of one poll interval, where a device has several. Each interval's list is always the same object. */
    default void poll(List<Point> points, Consumer<Reading> readings) throws DeviceException {
        Set<PointId> wanted = points.stream().map(Point::id).collect(Collectors.toSet());
        poll(reading -> {
            if (wanted.contains(reading.point())) {
                readings.accept(reading);
            }
        });
    }

    /** Hands over what to run, on any thread, to have the device polled at once. */
    default void onUrgent(Runnable pollSoon) {}

    /** Whether to poll before the device has points, because connecting tells the admin something. */
    default boolean pollsWithoutPoints() {
        return false;
    }

    /** Sluice has discarded readings, since the poller stood still and their age is unknown. It may come on any thread. */
    default void noteDiscarded() {}

    /** Reads one point now. */
    Reading read(Point point) throws DeviceException;

    /** Whether Sluice is to report the reading that follows a write. False where it comes, or has come, unasked. */
    default boolean reportsReads() {
        return true;
    }

    /** Sends a write once, never again by itself, and returns when the device has confirmed it. */
    default void write(Point point, Command command) throws DeviceException {
        throw DeviceException.unsupported("this protocol cannot write");
    }

    /** Reads what the request names, with whatever raw detail helps to get a point list right. */
    default Map<String, Object> testRead(Fields request) throws DeviceException {
        throw DeviceException.unsupported("this protocol can test only listed points");
    }

    /** Raw detail to show beside a listed point's value in a test read. */
    default Map<String, Object> inspect(Point point) throws DeviceException {
        return Map.of();
    }

    /** Point-list rows for whatever the device offers beyond the points it already has. */
    default List<Map<String, Object>> discoverPoints() throws DeviceException {
        throw DeviceException.unsupported("this protocol cannot list a device's points; upload a point list");
    }

    /** What an admin should know although the device answers, such as that values may have been lost. */
    default @Nullable String warning() {
        return null;
    }

    /** When the device last spoke unasked, in milliseconds since the epoch; 0 if never. */
    default long lastHeardAt() {
        return 0;
    }

    @Override
    default void close() {}
}
