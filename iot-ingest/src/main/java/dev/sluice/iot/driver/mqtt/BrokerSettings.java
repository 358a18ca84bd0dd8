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
import org.jspecify.annotations.Nullable;

/**
 * An MQTT device's own settings.
 *
 * @param sealedPassword encrypted, if the installation has a key
 * @param version null to try 5 and then 3.1.1
 * @param trustedCertificates a PEM file on the poller's machine; null for the JVM's trust store
 * @param topicPrefix goes before the topic of each point
 */
record BrokerSettings(
        String host,
        int port,
        boolean tls,
        @Nullable String trustedCertificates,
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
        return read(stored, (String) device.settings().get(DeviceDefinition.SEALED_PASSWORD));
    }

    static BrokerSettings read(Fields given, @Nullable String sealedPassword) {
        given.require("host", "Give the address of the broker.");
        if (sealedPassword != null) {
            given.require("username", "A password needs one.");
        }
        boolean tls = given.flag("tls", false);
        if (!tls && given.has("trustedCertificates")) {
            given.reject("trustedCertificates", "needs tls.");
        }
        return new BrokerSettings(
                requireNonNullElse(given.host("host"), ""),
                given.integer("port", 1, 65_535, tls ? 8883 : 1883),
                tls,
                given.matching("trustedCertificates", "\\P{Cc}{1,500}", "the path of a PEM file"),
                given.matching("username", "[^\\p{Cc}\\p{Cs}]{1,256}", "a name of up to 256 characters"),
                sealedPassword,
                given.matching("clientId", "[\\w.:-]{1,128}", "an id of letters, digits, dots and dashes"),
                given.choice("version", List.of(V5, V3)),
                given.matching("topicPrefix", TOPIC, "the start of a topic, without + or #"));
    }

    /** Devices that agree in all of this share a connection and a session. */
    String linkName() {
        return Stream.of(
                        MqttDriver.PROTOCOL + (tls ? "s" : ""),
                        host.toLowerCase(Locale.ROOT) + ":" + port,
                        "user=" + requireNonNullElse(username, ""),
                        "client=" + requireNonNullElse(clientId, ""))
                .collect(Collectors.joining(" "));
    }

    Map<String, Object> fields() {
        var fields = new HashMap<String, Object>(Map.of("host", host, "port", port, "tls", tls));
        Optional.ofNullable(trustedCertificates).ifPresent(value -> fields.put("trustedCertificates", value));
        Optional.ofNullable(username).ifPresent(value -> fields.put("username", value));
        Optional.ofNullable(sealedPassword).ifPresent(value -> fields.put(DeviceDefinition.SEALED_PASSWORD, value));
        Optional.ofNullable(clientId).ifPresent(value -> fields.put("clientId", value));
        Optional.ofNullable(version).ifPresent(value -> fields.put("version", value));
        Optional.ofNullable(topicPrefix).ifPresent(value -> fields.put("topicPrefix", value));
        return fields;
    }
}
