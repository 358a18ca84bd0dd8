package dev.sluice.core.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.hc.core5.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/**
 * The settings under {@code sluice.http}, for calls to targets and webhooks, and an edge's to its centre.
 *
 * @param ca certificates to trust besides the JVM's, as PEM text or a {@code file:} address
 */
@ConfigurationProperties("sluice.http")
public record HttpSettings(@Nullable String ca) {

    public HttpSettings {
        // Read here too, so that a fault stops the start with the setting's name.
        certificates(ca);
    }

    SSLContext tls() throws GeneralSecurityException, IOException {
        return certificates(ca).isEmpty()
                ? SSLContext.getDefault()
                : SSLContexts.custom().loadTrustMaterial(trusted(), null).build();
    }

    /** The JVM's certificates and these. */
    public KeyStore trusted() throws GeneralSecurityException, IOException {
        List<X509Certificate> trusted = new ArrayList<>(certificates(ca));
        TrustManagerFactory standard = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        standard.init((KeyStore) null);
        Collections.addAll(trusted, ((X509TrustManager) standard.getTrustManagers()[0]).getAcceptedIssuers());
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate certificate : trusted) {
            store.setCertificateEntry("ca-" + store.size(), certificate);
        }
        return store;
    }

    private static List<X509Certificate> certificates(@Nullable String ca) {
        if (ca == null || ca.isBlank()) {
            return List.of();
        }
        return requireNonNull(requireNonNull(PemSslStore.load(PemSslStoreDetails.forCertificates(ca)))
                .certificates());
    }
}
