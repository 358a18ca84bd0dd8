package dev.sluice.iot.driver.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * An MQTT device's own settings.
 *
 * @param sealedPassword encrypted, if the installation has a key
 * @param version null to try 5 and then 3.1.1
 * @param tls null for a plain connection
 * @param topicPrefix goes before the topic of each point
 */
record BrokerSettings(
        String host,
        int port,
        @Nullable BrokerTls tls,
        @Nullable String username,
        @Nullable String sealedPassword,
        @Nullable String clientId,
        @Nullable String version,
        @Nullable String topicPrefix) {

    static final String V5 = "5";
    static final String V3 = "3.1.1";

    /** No wildcard, since one point would then mix the values of many devices. */
    static final String TOPIC = "(?!\\$share/)[^+#\\p{Cc}\\p{Cs}]{1,500}";

    static BrokerSettings of(DeviceDefinition device) {
        Fields stored = Fields.of(device.settings());
        return read(stored, (String) device.settings().get(DeviceDefinition.SEALED_PASSWORD), (String)
                device.settings().get(DeviceDefinition.SEALED_CLIENT_KEY));
    }

    static BrokerSettings read(Fields given, @Nullable String sealedPassword, @Nullable String sealedClientKey) {
        given.require("host", "Give the address of the broker.");
        if (sealedPassword != null) {
            given.require("username", "A password needs one.");
        }
        BrokerTls tls = BrokerTls.read(given, sealedClientKey);
        return new BrokerSettings(
                requireNonNullElse(given.host("host"), ""),
                given.integer("port", 1, 65_535, tls != null ? 8883 : 1883),
                tls,
                given.matching("username", "[^\\p{Cc}\\p{Cs}]{1,256}", "a name of up to 256 characters"),
                sealedPassword,
                given.matching("clientId", "[\\w.:-]{1,128}", "an id of letters, digits, dots and dashes"),
                given.choice("version", List.of(V5, V3)),
                given.matching("topicPrefix", TOPIC, "the start of a topic, without + or #"));
    }

    /** Devices that agree in all of this share a connection and a session. */
    String linkName() {
        return Stream.of(
                                MqttDriver.PROTOCOL + (tls != null ? "s" : ""),
                                host.toLowerCase(Locale.ROOT) + ":" + port,
                                "user=" + requireNonNullElse(username, ""),
                                "client=" + requireNonNullElse(clientId, ""))
                        .collect(Collectors.joining(" "))
                + (tls == null || tls.clientCertificate() == null
                        ? ""
                        : " certificate="
                                + DigestUtils.sha256Hex(tls.clientCertificate()).substring(0, 32));
    }

    Map<String, Object> fields() {
        var fields = new HashMap<String, Object>(Map.of("host", host, "port", port, "tls", tls != null));
        Optional.ofNullable(tls).ifPresent(own -> own.addTo(fields));
        Optional.ofNullable(username).ifPresent(value -> fields.put("username", value));
        Optional.ofNullable(sealedPassword).ifPresent(value -> fields.put(DeviceDefinition.SEALED_PASSWORD, value));
        Optional.ofNullable(clientId).ifPresent(value -> fields.put("clientId", value));
        Optional.ofNullable(version).ifPresent(value -> fields.put("version", value));
        Optional.ofNullable(topicPrefix).ifPresent(value -> fields.put("topicPrefix", value));
        return fields;
    }
}
