package dev.sluice.bulk.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.input.Upload;
import dev.sluice.core.wire.WireNames;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;

/** A digest of a request's parameters and inflated body. It is stored, so what goes into it must not change. */
final class Fingerprint {

    private final MessageDigest digest;

    Fingerprint(Submission submission, Upload.Format format) {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        String parameters = String.join(
                "\n",
                submission.action().name(),
                requireNonNullElse(submission.name(), ""),
                WireNames.of(submission.priority()),
                Objects.toString(submission.startAt(), ""),
                WireNames.of(format),
                "");
        digest.update(parameters.getBytes(UTF_8));
        digest.update(submission.reading().asText().getBytes(UTF_8));
        if (submission.pauseAtFailures() != null) {
            digest.update(("pauseAtFailures " + submission.pauseAtFailures() + "\n").getBytes(UTF_8));
        }
    }

    InputStream tap(InputStream body) {
        return new DigestInputStream(body, digest);
    }

    /** Call it once, after the body was read to its end. */
    String value() {
        return "1:" + HexFormat.of().formatHex(digest.digest());
    }
}
