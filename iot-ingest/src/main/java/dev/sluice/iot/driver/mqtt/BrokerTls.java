package dev.sluice.iot.driver.mqtt;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.SecretKeeper;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/**
 * How a broker and Sluice know each other.
 *
 * @param trustedCertificates PEM, or the path of such a file on the poller's machine; null for the JVM's trust store
 */
record BrokerTls(
        @Nullable String trustedCertificates,
        @Nullable String clientCertificate,
        @Nullable String sealedClientKey) {

    private static final int LONGEST = 32_000;

    /** Null without TLS. */
    static @Nullable BrokerTls read(Fields given, @Nullable String sealedClientKey) {
        if (!given.flag("tls", false)) {
            Stream.of("trustedCertificates", "clientCertificate", "clientKey")
                    .filter(given::has)
                    .forEach(name -> given.reject(name, "needs tls."));
            return null;
        }
        if (sealedClientKey != null) {
            given.require("clientCertificate", "A clientKey needs one.");
        }
        return new BrokerTls(
                isText(given.text("trustedCertificates", ""))
                        ? certificates(given, "trustedCertificates")
                        : given.matching(
                                "trustedCertificates", "\\P{Cc}{1,500}", "PEM text, or the path of a PEM file"),
                certificates(given, "clientCertificate"),
                sealedClientKey);
    }

    /** The {@code clientKey} of a body, if it fits the certificate. */
    static @Nullable String checkedKey(Fields given) {
        String key = given.text("clientKey");
        String certificate = given.has("clientCertificate") ? certificates(given, "clientCertificate") : null;
        if (certificate != null) {
            given.require("clientKey", "A clientCertificate needs its private key.");
        }
        if (key != null
                && certificate != null
                && !key.equals(SecretKeeper.HIDDEN)
                && !fits(key, PemContent.of(certificate).getCertificates().get(0))) {
            given.reject("clientKey", "must be the certificate's private key as PEM text, with no passphrase.");
        }
        return key;
    }

    void addTo(Map<String, Object> fields) {
        Optional.ofNullable(trustedCertificates).ifPresent(value -> fields.put("trustedCertificates", value));
        Optional.ofNullable(clientCertificate)
                .ifPresent(value -> fields.put(DeviceDefinition.CLIENT_CERTIFICATE, value));
        Optional.ofNullable(sealedClientKey).ifPresent(value -> fields.put(DeviceDefinition.SEALED_CLIENT_KEY, value));
    }

    MqttClientSslConfig config(SecretKeeper secrets, Duration timeout) throws DeviceException {
        PemSslStoreDetails own = clientCertificate == null
                ? null
                : PemSslStoreDetails.forCertificate(clientCertificate)
                        .withPrivateKey(secrets.open(requireNonNull(sealedClientKey)));
        PemSslStoreDetails trusted = trustedCertificates == null
                ? null
                : PemSslStoreDetails.forCertificate(
                        isText(trustedCertificates) ? trustedCertificates : "file:" + trustedCertificates);
        try {
            SslManagerBundle managers =
                    SslBundle.of(new PemSslStoreBundle(own, trusted)).getManagers();
            return MqttClientSslConfig.builder()
                    .handshakeTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .keyManagerFactory(own == null ? null : managers.getKeyManagerFactory())
                    .trustManagerFactory(trusted == null ? null : managers.getTrustManagerFactory())
                    .build();
        } catch (IllegalStateException | UncheckedIOException e) {
            throw DeviceException.unreachable("the poller can't read the file of trustedCertificates");
        }
    }

    private static boolean isText(String given) {
        return given.contains("-----BEGIN");
    }

    private static @Nullable String certificates(Fields given, String field) {
        return given.read(
                field,
                text -> {
                    try {
                        return text.length() > LONGEST
                                        || text.contains("PRIVATE KEY")
                                        || PemContent.of(text).getCertificates().isEmpty()
                                ? null
                                : text;
                    } catch (IllegalStateException | IllegalArgumentException e) {
                        return null;
                    }
                },
                "a certificate as PEM text, with no private key in it");
    }

    private static boolean fits(String key, X509Certificate certificate) {
        try {
            PrivateKey parsed = requireNonNull(PemContent.of(key).getPrivateKey());
            Signature signature = Signature.getInstance(
                    switch (parsed.getAlgorithm()) {
                        case "RSA" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> parsed.getAlgorithm();
                    });
            signature.initSign(parsed);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return key.length() <= LONGEST && signature.verify(signed);
        } catch (GeneralSecurityException | RuntimeException e) {
            return false;
        }
    }
}
