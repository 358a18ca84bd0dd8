package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A client of one node. Paths are under {@code /api/v1} unless they belong to the Actuator, the OpenAPI document or the
 * console. A body is sent as it is if it is a string or bytes, and otherwise as JSON.
 */
public record Api(URI address, Map<String, String> headers) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Pattern AT_ROOT =
            Pattern.compile("/|/(actuator|v3|swagger-ui|console|session|api|write|ping)\\b.*");

    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Api withKey(String key) {
        return withHeader("Authorization", "Bearer " + key);
    }

    public Api withHeader(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new Api(address, more);
    }

    /** The same key at another node. */
    public Api at(SluiceNode node) {
        return new Api(node.address(), headers);
    }

    public Response get(String path) {
        return send("GET", path, "application/json", null);
    }

    public Response post(String path) {
        return send("POST", path, "application/json", null);
    }

    public Response post(String path, Object body) {
        return send("POST", path, "application/json", body);
    }

    public Response put(String path, Object body) {
        return send("PUT", path, "application/json", body);
    }

    public Response delete(String path) {
        return send("DELETE", path, "application/json", null);
    }

    public Response send(String method, String path, String contentType, @Nullable Object body) {
        HttpResponse<String> reply =
                exchange(method, path, contentType, body, HttpResponse.BodyHandlers.ofString(UTF_8));
        return new Response(reply.statusCode(), reply.headers(), reply.body());
    }

    /** For a reply that isn't text. */
    public byte[] download(String path) {
        HttpResponse<byte[]> reply =
                exchange("GET", path, "application/json", null, HttpResponse.BodyHandlers.ofByteArray());
        if (reply.statusCode() != 200) {
            throw new AssertionError(new String(reply.body(), UTF_8));
        }
        return reply.body();
    }

    /** The items of every page of a list. */
    public List<JsonNode> all(String path) {
        List<JsonNode> items = new ArrayList<>();
        String cursor = "";
        while (cursor != null) {
            Response page = get(path + (path.contains("?") ? "&" : "?") + "limit=1000&cursor=" + encode(cursor));
            items.addAll(page.items());
            cursor = page.json().path("next").stringValue(null);
        }
        return items;
    }

    public Events events(String path) {
        HttpResponse<InputStream> reply =
                exchange("GET", path, "application/json", null, HttpResponse.BodyHandlers.ofInputStream());
        if (reply.statusCode() != 200) {
            throw new AssertionError("Expected an event stream but got status " + reply.statusCode());
        }
        return new Events(reply.body());
    }

    private <T> HttpResponse<T> exchange(
            String method,
            String path,
            String contentType,
            @Nullable Object body,
            HttpResponse.BodyHandler<T> handler) {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(address + (AT_ROOT.matcher(path).matches() ? "" : "/api/v1") + path))
                .timeout(Duration.ofMinutes(3));
        if (body == null) {
            request.method(method, HttpRequest.BodyPublishers.noBody());
        } else {
            byte[] bytes = body instanceof byte[] raw
                    ? raw
                    : body instanceof String text ? text.getBytes(UTF_8) : Response.JSON.writeValueAsBytes(body);
            request.method(method, HttpRequest.BodyPublishers.ofByteArray(bytes))
                    .header("Content-Type", contentType);
        }
        headers.forEach(request::setHeader);
        try {
            return CLIENT.send(request.build(), handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
