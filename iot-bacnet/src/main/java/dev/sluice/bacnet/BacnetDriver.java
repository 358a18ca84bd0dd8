package dev.sluice.bacnet;

import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Link;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Serves {@code bacnet-ip}. Each device is a link of its own, so one that is slow delays no other. */
@Component
@RunsOnEdge
class BacnetDriver implements Driver {

    static final String PROTOCOL = "bacnet-ip";

    private final Station station;

    BacnetDriver(Station station) {
        this.station = station;
    }

    @Override
    public Set<String> protocols() {
        return Set.of(PROTOCOL);
    }

    @Override
    public Map<String, Object> deviceSettings(String protocol, Fields given) {
        return ControllerSettings.read(given).fields();
    }

    @Override
    public String linkName(String protocol, Fields settings) {
        ControllerSettings device = ControllerSettings.read(settings);
        if (device.host() == null) {
            return PROTOCOL + " instance " + device.deviceInstance();
        }
        return PROTOCOL + " " + device.host().toLowerCase(Locale.ROOT) + ":" + device.port()
                + (device.network() == null ? "" : " " + device.network() + ":" + device.mac());
    }

    @Override
    public List<String> pointColumns() {
        return ObjectProperty.COLUMNS;
    }

    @Override
    public Map<String, Object> pointSettings(Fields row) {
        Integer unitCode = row.integer("unitCode", 0, 65_535);
        if (unitCode != null && !row.has("unit")) {
            row.set("unit", Units.name(unitCode));
        }
        ObjectProperty target = ObjectProperty.read(row);
        if (target != null && target.isBinary()) {
            row.rejectUnless("scale", BigDecimal.ONE, "does not apply to a binary object.");
            row.rejectUnless("offset", BigDecimal.ZERO, "does not apply to a binary object.");
        }
        var columns = new HashMap<>(target == null ? Map.of() : target.columns());
        Optional.ofNullable(row.integer("writePriority", 1, 16))
                .ifPresent(priority -> columns.put("writePriority", priority));
        // EDE files put 0, a dash or a word where there is none.
        Optional.ofNullable(row.text("stateTextReference"))
                .filter(text -> text.matches("0*[1-9]\\d{0,8}"))
                .ifPresent(text -> columns.put("stateTextReference", Integer.valueOf(text)));
        return columns;
    }

    @Override
    public Optional<Integer> writePriority(PointDefinition point) {
        return Optional.ofNullable((Integer) point.settings().get("writePriority"));
    }

    @Override
    public Link link(Device first) {
        return (device, points, unsolicited) -> new BacnetSession(station, device, points, unsolicited);
    }

    @Override
    public Duration defaultTimeout() {
        return Duration.ofSeconds(3);
    }

    @Override
    public Optional<String> identitySetting() {
        return Optional.of("deviceInstance");
    }

    @Override
    public boolean hasPriorities() {
        return true;
    }

    @Override
    public List<Map<String, Object>> discover(Fields request) throws DeviceException {
        return Discovery.search(station, request);
    }
}
