package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.SecretKeeper;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serves {@code opc-ua}. */
public final class OpcUaDriver implements Driver {

    private static final String PROTOCOL = "opc-ua";

    private @Nullable SecretKeeper secrets;

    @Override
    public void useSecrets(SecretKeeper keeper) {
        secrets = keeper;
    }

    @Override
    public Set<String> protocols() {
        return Set.of(PROTOCOL);
    }

    @Override
    public Map<String, Object> deviceSettings(String protocol, Fields given) {
        return ServerSettings.check(given, requireNonNull(secrets));
    }

    /** A new certificate would have to be trusted by the PLC again. */
    @Override
    public Set<String> keptSettings() {
        return Set.of(DeviceDefinition.CLIENT_CERTIFICATE, "clientKey");
    }

    /** With the policy, so that a stored password never goes out with less protection. */
    @Override
    public String linkName(String protocol, Fields settings) {
        return String.join(
                " ",
                PROTOCOL,
                settings.text("endpoint", ""),
                settings.text("securityPolicy", ""),
                "user=" + settings.text("username", ""));
    }

    @Override
    public List<String> pointColumns() {
        return List.of("nodeId", "type");
    }

    @Override
    public Map<String, Object> pointSettings(Fields row) {
        row.require("nodeId", "Add a nodeId column, with cells such as nsu=urn:plant;s=Line1.Speed.");
        var columns = new HashMap<String, Object>();
        Optional.ofNullable(NodeNames.read(row, "nodeId"))
                .ifPresent(node -> columns.put("nodeId", node.toParseableString()));
        Optional.ofNullable(row.matching("type", "[\\w ]{1,40}", "the name of a type"))
                .ifPresent(type -> columns.put("type", type));
        return columns;
    }

    @Override
    public Link link(Device first) {
        return (device, points, unsolicited) -> new PlcSession(device, points, unsolicited, requireNonNull(secrets));
    }

    @Override
    public Duration defaultTimeout() {
        return Duration.ofSeconds(5);
    }
}
