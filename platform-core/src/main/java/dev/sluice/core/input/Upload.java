package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/** A request body that is read once. Its faults surface as {@link Problem}s. */
public final class Upload {
    private final InputStream body;
    private final MediaType type;
    private final boolean gzipped;
    private final long maxBytes;

    public Upload(InputStream body, MediaType type, boolean gzipped, long maxBytes) {
        this.body = body;
        this.type = type;
        this.gzipped = gzipped;
        this.maxBytes = maxBytes;
    }

    /** {@code maxBytes} counts after inflation. */
    public static Upload of(HttpServletRequest request, long maxBytes) throws IOException {
        if (request.getContentLengthLong() > maxBytes) {
            throw tooLarge(maxBytes);
        }
        String encoding = Objects.requireNonNullElse(request.getHeader("Content-Encoding"), "identity");
        if (!encoding.equalsIgnoreCase("identity") && !encoding.equalsIgnoreCase("gzip")) {
            throw unsupported("Content-Encoding " + Problem.quote(encoding) + " is not supported. Use gzip or none.");
        }
        try {
            MediaType type = StringUtils.hasText(request.getContentType())
                    ? MediaType.parseMediaType(request.getContentType())
                    : MediaType.APPLICATION_OCTET_STREAM;
            return new Upload(request.getInputStream(), type, encoding.equalsIgnoreCase("gzip"), maxBytes);
        } catch (InvalidMediaTypeException e) {
            throw unsupported(e.getMessage() + ".");
        }
    }

    /** Reads a body that is known to be small, so that it can be used more than once. */
    public Supplier<Upload> repeatable() {
        try {
            byte[] whole = body.readAllBytes();
            return () -> new Upload(new ByteArrayInputStream(whole), type, gzipped, maxBytes);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Whether the request has no body at all. */
    public static boolean isAbsent(HttpServletRequest request) {
        return request.getContentLengthLong() <= 0 && request.getHeader("Transfer-Encoding") == null;
    }

    public static Upload empty() {
        return new Upload(InputStream.nullInputStream(), MediaType.APPLICATION_NDJSON, false, 0);
    }

    public enum Format {
        JSON,
        NDJSON,
        TABLE,
        WORKBOOK
    }

    /** Only point lists take YAML, so it is no {@link Format}. */
    public boolean isYaml() {
        return type.getSubtype().matches("(x-)?yaml");
    }

    /** What Content-Type says the body is, or a 415 that lists the choices. */
    public Format format() {
        return switch (type.getType() + "/" + type.getSubtype()) {
            case "application/json" -> Format.JSON;
            case "application/x-ndjson", "application/ndjson", "application/jsonl" -> Format.NDJSON;
            case "text/csv", "text/tab-separated-values", "application/csv" -> Format.TABLE;
            case Workbook.MEDIA_TYPE -> Format.WORKBOOK;
            default ->
                throw unsupported("Content-Type " + Problem.quote(type)
                        + " doesn't say what the file is. Send application/json, application/x-ndjson, text/csv or, for .xlsx, "
                        + Workbook.MEDIA_TYPE + ".");
        };
    }

    public Reader reader() {
        return reader(null, UnaryOperator.identity());
    }

    /**
     * Reads UTF-8, unless a byte order mark, {@code charset} or Content-Type states otherwise, in that order.
     *
     * @param tap wraps the inflated bytes, for a digest
     */
    public Reader reader(@Nullable String charset, UnaryOperator<InputStream> tap) {
        try {
            BOMInputStream bytes = withoutByteOrderMark(bytes(tap));
            return new StrictReader(bytes, charset(bytes.hasBOM() ? bytes.getBOMCharsetName() : charset));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** The inflated bytes, wrapped by {@code tap}. */
    public InputStream bytes(UnaryOperator<InputStream> tap) {
        try {
            // The JDK's own gzip stream ends quietly when a further member has yet to arrive.
            return tap.apply(BoundedInputStream.builder()
                    .setInputStream(gzipped ? new GzipCompressorInputStream(body, true) : body)
                    .setMaxCount(maxBytes + 1)
                    .setOnMaxCount((max, count) -> {
                        throw tooLarge(maxBytes);
                    })
                    .get());
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** The caller closes it. */
    public Workbook workbook(UnaryOperator<InputStream> tap) {
        return Workbook.read(bytes(tap), maxBytes);
    }

    public static BOMInputStream withoutByteOrderMark(InputStream bytes) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
    }

    private Charset charset(@Nullable String name) {
        try {
            return name != null ? Charset.forName(name) : Objects.requireNonNullElse(type.getCharset(), UTF_8);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid(
                    "charset", Problem.quote(name) + " is not a known charset. Try windows-1252 or UTF-8.");
        }
    }

    public static Problem unreadable(IOException cause) {
        return Problem.of(
                400,
                "unreadable-body",
                "The body is cut short or isn't the gzip that it claims to be: "
                        + Objects.requireNonNullElse(cause.getMessage(), "it ends early") + ".");
    }

    private static Problem tooLarge(long maxBytes) {
        return Problem.tooLarge("The body, once inflated, is over the limit of " + maxBytes + " bytes.");
    }

    private static Problem unsupported(String detail) {
        return Problem.of(415, "unsupported-media-type", detail);
    }
}
