package dev.sluice.iot.edge;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.X509Certificate;
import java.util.Date;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Checks the centre's certificate as the JVM does, but not by the wall clock: an edge that wakes in 1970 could never connect
 * to learn the time. A certificate must not have expired at the latest time known.
 */
final class TrustAtKnownTime extends X509ExtendedTrustManager {
    private final KeyStore trusted;
    private final LongSupplier knownTime;

    TrustAtKnownTime(KeyStore trusted, LongSupplier knownTime) {
        this.trusted = trusted;
        this.knownTime = knownTime;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        standardFor(chain).checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        standardFor(chain).checkServerTrusted(chain, type, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        standardFor(chain).checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw new CertificateException("An edge has no clients");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    @SuppressWarnings("JavaUtilDate") // Certificates have no other.
    private X509ExtendedTrustManager standardFor(X509Certificate[] chain) throws CertificateException {
        long issued = Stream.of(chain)
                .mapToLong(certificate -> certificate.getNotBefore().getTime())
                .max()
                .orElse(0);
        try {
            var parameters = new PKIXBuilderParameters(trusted, null);
            parameters.setRevocationEnabled(false);
            parameters.setDate(new Date(Math.max(issued, knownTime.getAsLong())));
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(new CertPathTrustManagerParameters(parameters));
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw new CertificateException(e);
        }
    }
}
