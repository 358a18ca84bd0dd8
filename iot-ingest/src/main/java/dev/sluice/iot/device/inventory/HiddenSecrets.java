package dev.sluice.iot.device.inventory;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.secret.Redactor;
import dev.sluice.iot.device.DeviceDefinition;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts a device's stored secrets in place of those that a request sends back hidden. */
final class HiddenSecrets {
    private HiddenSecrets() {}

    /** A stored password never goes to another address or user, and a stored key fits only its own certificate. */
    static DeviceDefinition restore(
            Optional<DeviceDefinition> before, DeviceDefinition given, Map<String, @Nullable Object> fields) {
        DeviceDefinition next = given;
        if (Redactor.HIDDEN.equals(fields.get("password"))) {
            next = next.withSetting(
                    DeviceDefinition.SEALED_PASSWORD,
                    before.filter(old -> Objects.equals(old.link(), given.link()))
                            .map(old -> old.settings().get(DeviceDefinition.SEALED_PASSWORD))
                            .orElseThrow(() -> Problem.invalid(
                                    "password", "must be given again for a new device, address or user.")));
        }
        if (Redactor.HIDDEN.equals(fields.get("clientKey"))) {
            next = next.withSetting(
                    DeviceDefinition.SEALED_CLIENT_KEY,
                    before.map(DeviceDefinition::settings)
                            .filter(old -> Objects.equals(
                                    old.get(DeviceDefinition.CLIENT_CERTIFICATE),
                                    given.settings().get(DeviceDefinition.CLIENT_CERTIFICATE)))
                            .map(old -> old.get(DeviceDefinition.SEALED_CLIENT_KEY))
                            .orElseThrow(() -> Problem.invalid(
                                    "clientKey", "must be given again for a new device or certificate.")));
        }
        return next;
    }
}
