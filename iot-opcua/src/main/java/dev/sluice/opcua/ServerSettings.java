package dev.sluice.opcua;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.SecretKeeper;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.jspecify.annotations.Nullable;

/**
 * An OPC UA device's own settings.
 *
 * @param serverCertificate the fingerprint that an admin has accepted
 */
record ServerSettings(
        String endpoint,
        SecurityPolicy policy,
        @Nullable String serverCertificate,
        @Nullable String username,
        @Nullable String sealedPassword,
        @Nullable String clientCertificate,
        @Nullable String sealedClientKey) {

    private static final List<SecurityPolicy> POLICIES = List.of(
            SecurityPolicy.Basic256Sha256,
            SecurityPolicy.Aes128_Sha256_RsaOaep,
            SecurityPolicy.Aes256_Sha256_RsaPss,
            SecurityPolicy.None);

    static ServerSettings of(DeviceDefinition device) {
        Fields stored = Fields.of(device.settings());
        return new ServerSettings(
                stored.text("endpoint", ""),
                SecurityPolicy.valueOf(stored.text("securityPolicy", "")),
                stored.text("serverCertificate"),
                stored.text("username"),
                stored.text(DeviceDefinition.SEALED_PASSWORD),
                stored.text(DeviceDefinition.CLIENT_CERTIFICATE),
                stored.text(DeviceDefinition.SEALED_CLIENT_KEY));
    }

    /** Checks a body, and returns what is stored of it. */
    static Map<String, Object> check(Fields given, SecretKeeper secrets) {
        given.require("endpoint", "Give the server's address, such as opc.tcp://192.0.2.10:4840.");
        SecurityPolicy policy = requireNonNullElse(given.choice("securityPolicy", POLICIES), POLICIES.get(0));
        var fields = new HashMap<String, @Nullable Object>();
        fields.put(
                "endpoint",
                given.matching(
                        "endpoint",
                        "opc\\.tcp://([\\w.-]{1,253}|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/\\p{Graph}{0,200})?",
                        "an address such as opc.tcp://192.0.2.10:4840"));
        fields.put("securityPolicy", policy.name());
        fields.put(
                "serverCertificate",
                given.read(
                        "serverCertificate",
                        Certificates::fingerprintIn,
                        "a SHA-256 fingerprint, or a certificate as PEM text"));
        fields.put(
                "username", given.matching("username", "[^\\p{Cc}\\p{Cs}]{1,256}", "a name of up to 256 characters"));
        String password = given.text("password");
        if (password != null) {
            given.require("username", "A password needs one.");
            if (password.length() > 4096) {
                given.reject("password", "must be text of up to 4096 characters.");
            }
            fields.put(DeviceDefinition.SEALED_PASSWORD, secrets.seal(password));
        }
        ownIdentity(given, policy).ifPresent(own -> {
            fields.put(DeviceDefinition.CLIENT_CERTIFICATE, own.certificate());
            fields.put(DeviceDefinition.SEALED_CLIENT_KEY, secrets.seal(own.key()));
        });
        var present = new HashMap<String, Object>();
        fields.forEach((name, value) -> Optional.ofNullable(value).ifPresent(set -> present.put(name, set)));
        return present;
    }

    /** Sluice makes one unless it is given. */
    private static Optional<Certificates.Pem> ownIdentity(Fields given, SecurityPolicy policy) {
        String certificate = given.text(DeviceDefinition.CLIENT_CERTIFICATE);
        String key = given.text("clientKey");
        if (certificate == null && key == null) {
            return policy == SecurityPolicy.None || !given.faults().isEmpty()
                    ? Optional.empty()
                    : Optional.of(Certificates.make("Sluice", "urn:sluice:" + UUID.randomUUID()));
        }
        if (certificate != null && certificate.contains("PRIVATE KEY")) {
            given.reject(DeviceDefinition.CLIENT_CERTIFICATE, "must hold no private key, since replies show it.");
            return Optional.empty();
        }
        if (certificate == null
                || key == null
                || !(key.equals(SecretKeeper.HIDDEN) || new Certificates.Pem(certificate, key).isUsable())) {
            given.reject(
                    "clientKey",
                    "must be the RSA key of clientCertificate in PKCS #8, both as PEM text, and the certificate needs an application URI. Leave both out to have them made.");
            return Optional.empty();
        }
        return Optional.of(new Certificates.Pem(certificate, key));
    }
}
