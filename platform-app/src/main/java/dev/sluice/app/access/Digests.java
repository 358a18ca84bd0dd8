package dev.sluice.app.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;

final class Digests {
    private Digests() {}

    static String of(String secret) {
        return DigestUtils.sha256Hex(secret);
    }

    /** Takes the same time wherever two secrets differ. */
    static boolean same(String one, String other) {
        return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
    }
}
