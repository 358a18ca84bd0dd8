package dev.sluice.iot.device;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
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
    /** The protocol of a device that only holds calculated points. */
    public static final String CALCULATED = "calculated";

    public static final String DEFAULT_SITE = "default";

    /** The setting that names the template whose points the device has. */
    public static final String TEMPLATE = "template";

    /** The setting under which a driver keeps the field {@code password}, encrypted. No reply shows it. */
    public static final String SEALED_PASSWORD = "sealedPassword";

    /** The same for {@code clientKey}, the private key of {@code clientCertificate}. Both are PEM. */
    public static final String SEALED_CLIENT_KEY = "sealedClientKey";

    public static final String CLIENT_CERTIFICATE = "clientCertificate";

    /** Each secret's field, by the setting that keeps it. */
    public static final Map<String, String> SECRETS =
            Map.of(SEALED_PASSWORD, "password", SEALED_CLIENT_KEY, "clientKey");

    public Optional<String> template() {
        return Optional.ofNullable(settings.get(TEMPLATE)).map(Object::toString);
    }

    public DeviceDefinition withSetting(String name, Object value) {
        var more = new HashMap<>(settings);
        more.put(name, value);
        return new DeviceDefinition(protocol, enabled, site, link, pollInterval, timeout, heartbeat, more);
    }

    /** Whether Sluice reads the device, rather than being sent its values. */
    public boolean polled() {
        return isPolled(protocol);
    }

    public static boolean isPolled(String protocol) {
        return !PUSH.equals(protocol) && !CALCULATED.equals(protocol);
    }
}
