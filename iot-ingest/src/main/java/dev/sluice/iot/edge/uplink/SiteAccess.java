package dev.sluice.iot.edge.uplink;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.secret.SecretBox;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.question.QuestionSource;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.driver.polling.DeviceSource;
import java.util.List;
import java.util.UUID;

/** All that a site's key reaches. */
public record SiteAccess(
        String name,
        UUID key,
        SiteLeases leases,
        DeviceSource devices,
        WriteSource writes,
        QuestionSource questions,
        Sites sites,
        SecretBox secrets) {
    Pulse beat(UplinkCall.Beat beat) {
        Long life = leases.beat(beat).orElse(null);
        sites.note(name, key, beat.state());
        return new Pulse(
                name,
                InstallationTime.millis(),
                life,
                devices.devicesVersion(),
                leases.holdingsVersion(),
                writes.linksWithWrites(),
                questions.openQuestions());
    }

    /** An edge has no secret key, and needs its devices' passwords and keys. */
    List<Device> devicesWithPasswords() {
        return devices.devices().stream().map(this::opened).toList();
    }

    private Device opened(Device device) {
        DeviceDefinition definition = device.definition();
        for (String setting : DeviceDefinition.SECRETS.keySet()) {
            if (definition.settings().get(setting) instanceof String sealed) {
                definition = definition.withSetting(setting, SecretBox.unencrypted(secrets.open(sealed)));
            }
        }
        return new Device(device.id(), device.tenant(), device.name(), device.revision(), definition);
    }
}
