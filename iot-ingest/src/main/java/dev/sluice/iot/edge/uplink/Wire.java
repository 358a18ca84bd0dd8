package dev.sluice.iot.edge.uplink;

import dev.sluice.core.wire.WireFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** Version 1 of the uplink: {@code POST /uplink/v1/NAME}, with gzip in both directions. Either side ignores fields that it doesn't know. */
public final class Wire {
    public static final String PATH = "/uplink/v1/";
    public static final String MEDIA_TYPE = "application/gzip";

    /** The site that an edge's data folder belongs to, once it knows. */
    public static final String SITE_HEADER = "Sluice-Site";

    /** A written value keeps every digit. */
    public static final JsonMapper JSON = WireFormat.mapper()
            .rebuild()
            .disable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private Wire() {}

    public static byte[] zip(byte[] plain) {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }

    public static byte[] unzip(byte[] packed) {
        try (var in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new IllegalArgumentException("it is not gzip", e);
        }
    }
}
