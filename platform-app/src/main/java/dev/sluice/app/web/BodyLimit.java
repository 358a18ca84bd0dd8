package dev.sluice.app.web;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.util.Optional;
import org.apache.commons.io.input.BoundedInputStream;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Bounds the JSON bodies that are read whole. Uploads are streamed, and state their own limits. */
@ControllerAdvice
public class BodyLimit extends RequestBodyAdviceAdapter {
    private static final int MAX_BYTES = 1 << 20;
    /** The parsed form is held too, and may be a tree of small objects. */
    private static final int HELD_FOR_A_BYTE = 16;

    private static final String BODY = BodyLimit.class.getName();

    /** The JSON body that the route has read, if any. */
    public static Optional<byte[]> bodyOf(HttpServletRequest request) {
        return Optional.ofNullable((byte[]) request.getAttribute(BODY));
    }

    @Override
    public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
        return true;
    }

    @Override
    public HttpInputMessage beforeBodyRead(
            HttpInputMessage message,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter)
            throws IOException {
        byte[] body = BoundedInputStream.builder()
                .setInputStream(message.getBody())
                .setAfterRead(bytes -> RequestMemory.hold((long) Math.max(bytes, 0) * HELD_FOR_A_BYTE))
                .get()
                .readNBytes(MAX_BYTES + 1);
        if (body.length > MAX_BYTES) {
            throw Problem.tooLarge("The body is over the limit of " + MAX_BYTES + " bytes.");
        }
        RequestContextHolder.currentRequestAttributes().setAttribute(BODY, body, RequestAttributes.SCOPE_REQUEST);
        return new HttpInputMessage() {
            @Override
            public InputStream getBody() {
                return new ByteArrayInputStream(body);
            }

            @Override
            public HttpHeaders getHeaders() {
                return message.getHeaders();
            }
        };
    }
}
