package dev.sluice.iot.device;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a user states about a device.
 *
 * @param link names the connection that the device may share with others; null for a push device
 * @param heartbeat the longest that an unchanged value, or an outage, goes unreported
 * @param settings the driver's own settings
 */
public record DeviceDefinition(
        String protocol,
        boolean enabled,
        String site,
        @Nullable String link,
        Duration pollInterval,
        Duration timeout,
        Duration heartbeat,
        Map<String, Object> settings) {

    public static final String PUSH = "push";
    public static final String DEFAULT_SITE = "default";

    /** Whether Sluice reads the device, rather than being sent its values. */
    public boolean polled() {
        return !PUSH.equals(protocol);
    }
}
