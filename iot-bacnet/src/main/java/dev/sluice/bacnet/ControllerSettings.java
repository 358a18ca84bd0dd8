package dev.sluice.bacnet;

import dev.sluice.core.wire.Durations;
import dev.sluice.iot.driver.Fields;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A BACnet device's own settings.
 *
 * @param host the device, or its router if it has a network; null to find it by Who-Is
 * @param mac the device's address on that network, in hexadecimal
 * @param maxPropertiesPerRead null to go by the size of message that the device accepts
 * @param covBackstop how often points with a subscription are read all the same
 */
record ControllerSettings(
        @Nullable String host,
        int port,
        @Nullable Integer deviceInstance,
        @Nullable Integer network,
        @Nullable String mac,
        @Nullable Integer maxPropertiesPerRead,
        Duration covLifetime,
        Duration covBackstop) {

    static ControllerSettings read(Fields given) {
        if (!given.has("host")) {
            given.require("deviceInstance", "Give the device's instance number, its host, or both.");
        }
        if (given.has("network") || given.has("mac")) {
            String hint =
                    "A routed device has a network, a mac, and its router as the host. A discovery shows all three.";
            List.of("host", "network", "mac").forEach(name -> given.require(name, hint));
        }
        return new ControllerSettings(
                given.matching("host", "[\\w.-]{1,253}", "a host name or IPv4 address, without a port"),
                given.integer("port", 1, 65_535, BacnetSettings.STANDARD_PORT),
                given.integer("deviceInstance", 0, BacnetSettings.LAST_INSTANCE),
                given.integer("network", 1, 65_534),
                given.matching(
                        "mac",
                        "(\\p{XDigit}{2}){1,18}",
                        "an address in pairs of hexadecimal digits, such as 0c for MS/TP station 12"),
                given.integer("maxPropertiesPerRead", 1, 1000),
                given.duration("covLifetime", "2s", "8h", Duration.ofMinutes(5)),
                given.duration("covBackstop", "1s", "1d", Duration.ofSeconds(30)));
    }

    Map<String, Object> fields() {
        var fields = new HashMap<String, Object>(Map.of(
                "port",
                port,
                "covLifetime",
                Durations.format(covLifetime),
                "covBackstop",
                Durations.format(covBackstop)));
        Optional.ofNullable(host).ifPresent(value -> fields.put("host", value));
        Optional.ofNullable(deviceInstance).ifPresent(value -> fields.put("deviceInstance", value));
        Optional.ofNullable(network).ifPresent(value -> fields.put("network", value));
        Optional.ofNullable(mac).ifPresent(value -> fields.put("mac", value.toLowerCase(Locale.ROOT)));
        Optional.ofNullable(maxPropertiesPerRead).ifPresent(value -> fields.put("maxPropertiesPerRead", value));
        return fields;
    }
}
