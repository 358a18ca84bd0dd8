package dev.sluice.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.InputError;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** The REST API, for one tenant or, with none, for whatever the key is for. */
record Client(
        HttpClient http, String url, String key, @Nullable String tenant) {
    /** Numbers keep every digit. */
    static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    record Reply(JsonNode body, HttpHeaders headers) {}

    static Client fromEnvironment(@Nullable String tenant) {
        String url = System.getenv()
                .getOrDefault("SLUICE_URL", "http://127.0.0.1:8080")
                .strip()
                .replaceFirst("(/api/v1)?/*$", "");
        String key = System.getenv().getOrDefault("SLUICE_KEY", "").strip();
        if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
            throw new Failure("SLUICE_URL must be an address such as https://sluice.example.com.");
        }
        if (!key.matches("\\p{Graph}+")) {
            throw new Failure("Set SLUICE_KEY to a tenant's key or the admin key.");
        }
        return new Client(
                HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .connectTimeout(Duration.ofSeconds(10))
                        .build(),
                url,
                key,
                tenant);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    Client of(@Nullable String other) {
        return new Client(http, url, key, other);
    }

    boolean isAdmin() {
        return send(to("/session").timeout(TIMEOUT)).body().path("admin").asBoolean();
    }

    /** It has no time limit, since a file may be large. */
    HttpRequest.Builder request(String path) {
        return to("/api/v1" + path);
    }

    Reply get(String path) {
        return send(request(path).timeout(TIMEOUT));
    }

    Optional<Reply> find(String path) {
        try {
            return Optional.of(get(path));
        } catch (Failure e) {
            if (e.status == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }

    List<JsonNode> all(String path) {
        var items = new ArrayList<JsonNode>();
        JsonNode page = get(path + "?limit=1000").body();
        page.path("items").forEach(items::add);
        while (page.hasNonNull("next")) {
            page = get(path + "?limit=1000&cursor=" + page.path("next").asString())
                    .body();
            page.path("items").forEach(items::add);
        }
        return items;
    }

    /** An array goes with an element on each line, so that a fault's line is its element's place. */
    Reply send(String method, String path, JsonNode body, Map<String, String> headers) {
        String text = body.isArray()
                ? body.valueStream().map(JsonNode::toString).collect(Collectors.joining(",\n", "[", "]"))
                : body.toString();
        HttpRequest.Builder request = request(path)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(text));
        headers.forEach(request::header);
        return send(request);
    }

    void delete(String path) {
        send(request(path).timeout(TIMEOUT).DELETE());
    }

    Reply send(HttpRequest.Builder request) {
        HttpResponse<String> reply = exchange(request, HttpResponse.BodyHandlers.ofString(UTF_8));
        boolean isJson = reply.headers().firstValue("Content-Type").orElse("").contains("json");
        JsonNode body = isJson ? JSON.readTree(reply.body()) : MissingNode.getInstance();
        if (reply.statusCode() / 100 == 2 && (isJson || reply.statusCode() == 204)) {
            return new Reply(body, reply.headers());
        }
        List<InputError> errors = body.path("errors")
                .valueStream()
                .map(error -> JSON.treeToValue(error, InputError.class))
                .toList();
        throw new Failure(
                body.path("detail").asString(url + " answered " + reply.statusCode() + ", and not as Sluice does."),
                reply.statusCode(),
                errors);
    }

    <T> HttpResponse<T> exchange(HttpRequest.Builder request, HttpResponse.BodyHandler<T> handler) {
        try {
            return http.send(request.build(), handler);
        } catch (IOException e) {
            throw new Failure(url + " is not answering (" + e + ").");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Interrupted.");
        }
    }

    private HttpRequest.Builder to(String path) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).header("Authorization", "Bearer " + key);
        return tenant == null ? request : request.header("Sluice-Tenant", encode(tenant));
    }
}
