package dev.sluice.bulk.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.core.input.Upload;
import dev.sluice.core.wire.WireNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import org.apache.commons.codec.digest.DigestUtils;

/** A digest of a request's parameters and inflated body. It is stored, so what goes into it must not change. */
final class Fingerprint {

    private final MessageDigest digest = DigestUtils.getSha256Digest();

    /** Of items that are appended. */
    Fingerprint(ReadOptions reading, Upload.Format format) {
        digest.update((WireNames.of(format) + "\n" + reading.asText()).getBytes(UTF_8));
    }

    Fingerprint(Submission submission, Upload.Format format) {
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
        digest.update(submission.terms().asText().getBytes(UTF_8));
        if (submission.pauseAtFailures() != null) {
            digest.update(("pauseAtFailures " + submission.pauseAtFailures() + "\n").getBytes(UTF_8));
        }
    }

    InputStream tap(InputStream body) {
        return new DigestInputStream(body, digest);
    }

    /** For an upload that is not read otherwise. */
    String ofRest(Upload upload) {
        try {
            upload.bytes(this::tap).transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw Upload.unreadable(e);
        }
        return value();
    }

    /** Call it once, after the body was read to its end. */
    String value() {
        return "1:" + HexFormat.of().formatHex(digest.digest());
    }
}
