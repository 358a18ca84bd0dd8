package dev.sluice.iot.driver.polling;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a poller asks of the centre about its site's devices, and tells it. */
public interface DeviceSource {
    /** {@code seen} is when the device was last heard, or 0 for never. */
    record Report(
            long id,
            long revision,
            @Nullable String error,
            long seen,
            @Nullable String warning) {}

    /** {@code value} is JSON, and is null for a bad one. */
    record Latest(long point, @Nullable String value) {}

    /** It changes whenever {@link #devices} would. It comes from memory, and throws only until it has first been heard. */
    String devicesVersion();

    /** {@code listener} runs when the version may have changed, and must be quick. */
    void onChange(Runnable listener);

    /** Those that are enabled and polled. */
    List<Device> devices();

    /** By device id, for the first of {@code devices} and as many more as suit one reply. */
    Map<Long, List<Point>> points(List<Long> devices);

    /** What the centre holds for the device's points. It may be two seconds behind. */
    List<Latest> latest(long device);

    void report(List<Report> reports);
}
