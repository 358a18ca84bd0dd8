package dev.sluice.iot.driver;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.PointDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Teaches Sluice a field protocol. Declare one as a bean; Sluice supplies leases, scheduling, back-off, deadbands,
 * spooling, point-list import and the ordering of writes. Methods added later will have defaults.
 *
 * <p>The bean exists on every node. Only {@link #link} and {@link #discover} may use the network.
 */
public interface Driver {

    /** The values of a device's {@code protocol} that this driver serves. */
    Set<String> protocols();

    /** Checks a device's own settings and returns them with defaults, as strings, integers and booleans. */
    Map<String, Object> deviceSettings(String protocol, Fields given);

    /** Devices whose link has the same name are served by one poller, over one {@link Link}, one at a time. */
    String linkName(String protocol, Fields settings);

    /** The columns that this driver adds to a point list, in the order of an export. */
    List<String> pointColumns();

    /** Checks one row of a point list and returns its own columns, in a form that it would accept again. */
    Map<String, Object> pointSettings(Fields row);

    /** Returns a link without connecting yet, for this device and any other with the same link name. */
    Link link(Device device);

    /** Called once, before any other method. */
    default void useSecrets(SecretKeeper secrets) {}

    /** The device settings that stay as they are when a body leaves them out, such as a certificate that the driver made. */
    default Set<String> keptSettings() {
        return Set.of();
    }

    /** How long to wait for a reply, where a device's settings do not say. */
    default Duration defaultTimeout() {
        return Duration.ofSeconds(1);
    }

    /** Warnings about a valid point list as a whole. */
    default List<String> review(List<PointDefinition> points) {
        return List.of();
    }

    /** The device setting by which a point list may name a device, such as a unit id. */
    default Optional<String> identitySetting() {
        return Optional.empty();
    }

    /** Whether each write priority has a slot of its own in the device, which can be released. */
    default boolean hasPriorities() {
        return false;
    }

    /** The priority of a write to the point that names none, where the protocol {@link #hasPriorities}. */
    default Optional<Integer> writePriority(PointDefinition point) {
        return Optional.empty();
    }

    /** Whether a second master on this device's link could garble replies, as on a serial line. */
    default boolean allowsOneMaster(Device device) {
        return false;
    }

    /** Searches the network for devices, and describes each. */
    default List<Map<String, Object>> discover(Fields request) throws DeviceException {
        throw DeviceException.unsupported("this protocol cannot discover devices");
    }
}
