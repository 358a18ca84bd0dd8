package dev.sluice.iot.device.inventory;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Names;
import dev.sluice.core.secret.Redactor;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Drivers;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.polling.PollingSettings;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Checks the body of a device, and hands the protocol's own settings to its driver. */
@Component
public class DeviceForm {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final Drivers drivers;

    DeviceForm(Drivers drivers) {
        this.drivers = drivers;
    }

    public DeviceDefinition read(Fields body) {
        body.require(
                "protocol",
                "Use push, calculated, modbus-tcp, modbus-rtu-over-tcp, modbus-rtu, bacnet-ip, opc-ua or mqtt.");
        if (!body.isValid("protocol")) {
            body.throwIfInvalid();
        }
        String protocol = body.text("protocol", "");
        boolean enabled = body.flag("enabled", true);
        DeviceDefinition device = !DeviceDefinition.isPolled(protocol)
                ? new DeviceDefinition(
                        protocol, enabled, DeviceDefinition.DEFAULT_SITE, null, SECOND, SECOND, MINUTE, Map.of())
                : polled(protocol, enabled, body);
        String template = body.text(DeviceDefinition.TEMPLATE);
        if (template != null) {
            Names.fault(template).ifPresent(fault -> body.reject(DeviceDefinition.TEMPLATE, fault));
        }
        body.rejectUnread("is not a setting of a " + protocol + " device.");
        body.throwIfInvalid();
        return template == null ? device : device.withSetting(DeviceDefinition.TEMPLATE, template);
    }

    /** What a reply shows of a device besides its protocol and whether it is enabled. It can be read again. */
    public static Map<String, Object> shown(DeviceDefinition device) {
        var settings = new TreeMap<>(device.settings());
        DeviceDefinition.SECRETS.forEach((setting, field) -> {
            if (settings.remove(setting) != null) {
                settings.put(field, Redactor.HIDDEN);
            }
        });
        if (device.polled()) {
            settings.putAll(Map.of(
                    "site",
                    device.site(),
                    "pollInterval",
                    Durations.format(device.pollInterval()),
                    "timeout",
                    Durations.format(device.timeout()),
                    "heartbeat",
                    Durations.format(device.heartbeat())));
        }
        return settings;
    }

    public static String site(Fields body) {
        return requireNonNullElse(
                body.matching("site", PollingSettings.SITE, "a site name, of letters, digits, dots and dashes"),
                DeviceDefinition.DEFAULT_SITE);
    }

    private DeviceDefinition polled(String protocol, boolean enabled, Fields body) {
        Driver driver = drivers.require(protocol);
        Map<String, Object> settings = driver.deviceSettings(protocol, body);
        return new DeviceDefinition(
                protocol,
                enabled,
                site(body),
                body.faults().isEmpty() ? driver.linkName(protocol, Fields.of(settings)) : null,
                body.duration("pollInterval", "10ms", "1d", SECOND),
                body.duration("timeout", "10ms", "30s", driver.defaultTimeout()),
                body.duration("heartbeat", "100ms", "1d", MINUTE),
                settings);
    }
}
