package dev.sluice.opcua;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Period;
import java.util.Base64;
import java.util.HexFormat;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateBuilder;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateGenerator;
import org.jspecify.annotations.Nullable;

/** Makes, reads and names certificates. */
final class Certificates {

    private static final HexFormat FINGERPRINT = HexFormat.ofDelimiter(":").withUpperCase();

    /** A certificate with its private key. */
    record Pem(String certificate, String key) {

        X509Certificate parsedCertificate() throws UaException {
            return CertificateUtil.decodeCertificate(bytesOf(certificate));
        }

        KeyPair keyPair() throws UaException, GeneralSecurityException {
            return new KeyPair(
                    parsedCertificate().getPublicKey(),
                    KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(bytesOf(key))));
        }

        boolean isUsable() {
            try {
                KeyPair pair = keyPair();
                return pair.getPublic() instanceof RSAKey open
                        && open.getModulus().equals(((RSAKey) pair.getPrivate()).getModulus())
                        && CertificateUtil.getSanUri(parsedCertificate()).isPresent();
            } catch (UaException | GeneralSecurityException | IllegalArgumentException e) {
                return false;
            }
        }
    }

    private Certificates() {}

    /** It lasts long, since a PLC's trust list is changed by hand. */
    static Pem make(String name, String applicationUri) {
        try {
            KeyPair pair = SelfSignedCertificateGenerator.generateRsaKeyPair(2048);
            X509Certificate certificate = new SelfSignedCertificateBuilder(pair)
                    .setCommonName(name)
                    .setOrganization("Sluice")
                    .setApplicationUri(applicationUri)
                    .addDnsName("localhost")
                    .setValidityPeriod(Period.ofYears(20))
                    .build();
            return new Pem(
                    pemOf("CERTIFICATE", certificate.getEncoded()),
                    pemOf("PRIVATE KEY", pair.getPrivate().getEncoded()));
        } catch (Exception e) {
            throw new IllegalStateException("A certificate could not be made", e);
        }
    }

    /** Of the first certificate of a chain. */
    static String fingerprintOf(byte[] encoded) throws UaException {
        try {
            return FINGERPRINT.formatHex(MessageDigest.getInstance("SHA-256")
                    .digest(CertificateUtil.decodeCertificate(encoded).getEncoded()));
        } catch (GeneralSecurityException e) {
            throw new UaException(StatusCodes.Bad_CertificateInvalid, e);
        }
    }

    /** Null unless the text is a fingerprint or a certificate. */
    static @Nullable String fingerprintIn(String text) {
        String digits = text.replaceAll("[: ]", "");
        try {
            return digits.matches("\\p{XDigit}{64}")
                    ? FINGERPRINT.formatHex(HexFormat.of().parseHex(digits))
                    : text.startsWith("-----BEGIN") ? fingerprintOf(bytesOf(text)) : null;
        } catch (UaException | IllegalArgumentException e) {
            return null;
        }
    }

    private static String pemOf(String kind, byte[] bytes) {
        return "-----BEGIN " + kind + "-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes) + "\n-----END " + kind + "-----";
    }

    private static byte[] bytesOf(String pem) {
        return Base64.getMimeDecoder().decode(pem.replaceAll("(?s)-----END.*|-----BEGIN[^-]*-----", ""));
    }
}
