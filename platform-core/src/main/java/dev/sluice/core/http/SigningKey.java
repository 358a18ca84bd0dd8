package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.Problem;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A Standard Webhooks secret: {@code whsec_} and base64, or any other text, whose UTF-8 bytes are then the key. */
public final class SigningKey {
    private static final String PREFIX = "whsec_";
    private static final String ALGORITHM = "HmacSHA256";

    private final SecretKeySpec key;

    private SigningKey(byte[] bytes) {
        key = new SecretKeySpec(bytes, ALGORITHM);
    }

    /** Refuses a malformed secret as a fault in {@code field}, without quoting it. */
    public static SigningKey parse(String field, String secret) {
        try {
            return new SigningKey(
                    secret.startsWith(PREFIX)
                            ? Base64.getDecoder().decode(secret.substring(PREFIX.length()))
                            : secret.getBytes(UTF_8));
        } catch (IllegalArgumentException e) {
            throw Problem.invalid(field, "must not be empty, and what follows whsec_ must be base64.");
        }
    }

    String sign(String id, long timestamp, byte[] body) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
            return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
