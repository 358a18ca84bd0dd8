package dev.sluice.core.secret;

import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The setting {@code sluice.secret-key}.
 *
 * @param secretKey 32 bytes in base64, or several such keys between commas, of which the first encrypts
 */
@ConfigurationProperties("sluice")
public record SecretKeys(@DefaultValue("") String secretKey) {
    public static final int BYTES = 32;

    public SecretKeys {
        // Read here too, so that a fault stops the start with the setting's name.
        decode(secretKey);
    }

    List<SecretKey> all() {
        return decode(secretKey);
    }

    private static List<SecretKey> decode(String keys) {
        return keys.isBlank()
                ? List.of()
                : Stream.of(keys.split(",", -1)).map(SecretKeys::decodeOne).toList();
    }

    private static SecretKey decodeOne(String key) {
        if (!key.strip().matches("[A-Za-z0-9+/]{43}=?")) {
            throw new IllegalArgumentException(
                    "each key in SLUICE_SECRET_KEY must be 32 bytes in base64, as `openssl rand -base64 32` makes one");
        }
        return new SecretKeySpec(Base64.getDecoder().decode(key.strip()), "AES");
    }

    @Override
    public String toString() {
        return "SecretKeys";
    }
}
