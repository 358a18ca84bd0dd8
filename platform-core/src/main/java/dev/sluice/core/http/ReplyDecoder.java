package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.input.Upload;
import io.netty.handler.codec.http.HttpResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hc.client5.http.entity.compress.ContentCodecRegistry;
import org.apache.hc.client5.http.entity.compress.ContentCoding;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Decodes a body that has already arrived, so that a fault here can't be taken for a broken connection. */
final class ReplyDecoder {

    private ReplyDecoder() {}

    /** {@code sent} holds one byte more than {@code maxBytes} if the body went on. */
    static Reply decode(HttpResponse response, byte[] sent, int maxBytes) {
        int status = response.status().code();
        Function<String, @Nullable String> headers =
                name -> name.equalsIgnoreCase("Link") && response.headers().contains(name)
                        ? String.join(",", response.headers().getAll(name))
                        : response.headers().get(name);
        if (sent.length == 0) {
            return new Reply(status, "", Reply.Extent.WHOLE, headers);
        }
        try {
            String codings = String.join(",", response.headers().getAll("Content-Encoding"));
            byte[] bytes = inflate(
                    sent, List.of(StringUtils.tokenizeToStringArray(codings.toLowerCase(Locale.ROOT), ",")), maxBytes);
            Reply.Extent extent =
                    Math.max(sent.length, bytes.length) > maxBytes ? Reply.Extent.TRUNCATED : Reply.Extent.WHOLE;
            return new Reply(status, text(bytes, maxBytes, headers.apply("Content-Type")), extent, headers);
        } catch (IOException e) {
            return new Reply(status, "", Reply.Extent.UNDECODABLE, headers);
        }
    }

    private static byte[] inflate(byte[] sent, List<String> codings, int maxBytes) throws IOException {
        byte[] bytes = sent;
        for (int i = codings.size() - 1; i >= 0; i--) {
            // Servers also put words here that name no compression, such as a charset.
            ContentCoding coding = ContentCoding.fromToken(codings.get(i).replace("x-gzip", "gzip"));
            if (coding != null) {
                bytes = inflate(bytes, coding, maxBytes);
            }
        }
        return bytes;
    }

    private static byte[] inflate(byte[] bytes, ContentCoding coding, int maxBytes) throws IOException {
        UnaryOperator<HttpEntity> decoder = ContentCodecRegistry.decoder(coding);
        if (decoder == null) {
            throw new UnsupportedEncodingException(coding.token());
        }
        try (InputStream inflated =
                decoder.apply(new ByteArrayEntity(bytes, null)).getContent()) {
            return inflated.readNBytes(maxBytes + 1);
        }
    }

    private static String text(byte[] bytes, int maxBytes, @Nullable String type) throws IOException {
        BOMInputStream in = Upload.withoutByteOrderMark(new ByteArrayInputStream(bytes, 0, maxBytes));
        Charset charset = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : statedCharset(type);
        return new String(in.readNBytes(bytes.length), charset);
    }

    private static Charset statedCharset(@Nullable String type) {
        try {
            return ContentType.getCharset(ContentType.parseLenient(type), UTF_8);
        } catch (IllegalArgumentException malformedName) {
            return UTF_8;
        }
    }
}
