package dev.sluice.iot.driver;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.core.secret.SecretBox;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/** The drivers in this build, by protocol. */
@Component
@RunsOnEdge
public class Drivers {

    private final Map<String, Driver> byProtocol = new TreeMap<>();

    @Autowired
    public Drivers(List<Driver> drivers, SecretBox box) {
        this(drivers);
        SecretKeeper keeper = new SecretKeeper() {
            @Override
            public String seal(String secret) {
                return box.seal(secret);
            }

            @Override
            public String open(String sealed) throws DeviceException {
                try {
                    return box.open(sealed);
                } catch (Problem e) {
                    throw DeviceException.unreachable(
                            "the poller can't decrypt the password or the key; give it SLUICE_SECRET_KEY");
                }
            }
        };
        drivers.forEach(driver -> driver.useSecrets(keeper));
    }

    public Drivers(List<Driver> drivers) {
        for (Driver driver : drivers) {
            for (String protocol : driver.protocols()) {
                if (byProtocol.put(protocol, driver) != null) {
                    throw new IllegalStateException("Two drivers serve the protocol " + protocol);
                }
            }
        }
    }

    public Optional<Driver> find(String protocol) {
        return Optional.ofNullable(byProtocol.get(protocol));
    }

    public Driver require(String protocol) {
        return find(protocol).orElseThrow(() -> Problem.invalid("protocol", whyMissing(protocol)));
    }

    /** Null for a device that is not polled. */
    public @Nullable Driver of(Device device) {
        return of(device.definition().protocol());
    }

    /** Null for push and calculated. */
    public @Nullable Driver of(String protocol) {
        return DeviceDefinition.isPolled(protocol) ? require(protocol) : null;
    }

    public Set<Driver> all() {
        return Set.copyOf(byProtocol.values());
    }

    /** Whether one point list suits both protocols. */
    public boolean shareColumns(String protocol, String other) {
        return protocol.equals(other)
                || (find(protocol).isPresent() && find(protocol).equals(find(other)));
    }

    /** The number by which a point list may name the device; empty if it has none. */
    public String identityOf(Device device) {
        return find(device.definition().protocol())
                .flatMap(Driver::identitySetting)
                .map(device.definition().settings()::get)
                .map(Object::toString)
                .orElse("");
    }

    private String whyMissing(String protocol) {
        if (protocol.equals("bacnet-ip")) {
            return "bacnet-ip is not in this build of Sluice. Build it without -DwithoutBacnet to include BACnet.";
        }
        return Problem.quote(protocol) + " is not a protocol. Use push, calculated, "
                + String.join(", ", byProtocol.keySet()) + ".";
    }
}
