package dev.sluice.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Scope;
import dev.sluice.core.wire.WireNames;
import dev.sluice.local.Secrets;
import java.util.EnumSet;
import java.util.Map;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

/** The REST API, with the admin key, on behalf of one tenant. */
final class DemoClient {
    private final RestClient rest;
    private final String tenant;

    private DemoClient(RestClient rest, String tenant) {
        this.rest = rest;
        this.tenant = tenant;
    }

    /** Creates the tenant, unless an earlier run of the demo did. */
    static DemoClient of(String address, String adminKey, String tenant, SampleTarget target) {
        RestClient admin = RestClient.builder()
                .requestFactory(new JdkClientHttpRequestFactory())
                .baseUrl(address + "/api/v1")
                .defaultHeaders(headers -> headers.setBearerAuth(adminKey))
                .build();
        admin.post()
                .uri("/admin/tenants")
                .body(Map.of("name", tenant))
                .retrieve()
                .onStatus(HttpStatus.CONFLICT::isSameCodeAs, (request, response) -> {})
                .toBodilessEntity();
        DemoClient client = new DemoClient(
                admin.mutate().defaultHeader("Sluice-Tenant", tenant).build(), tenant);
        client.put(
                "/admin/tenants/" + tenant,
                Map.of("webhookUrl", target.url("webhook"), "webhookSecret", Secrets.random()));
        return client;
    }

    /** Replaces the key that an earlier run printed. */
    String newKey() {
        String keys = "/admin/tenants/" + tenant + "/keys";
        for (JsonNode key : requireNonNull(rest.get().uri(keys).retrieve().body(JsonNode.class))
                .path("items")) {
            if (key.path("name").asString("").equals("demo")) {
                rest.delete()
                        .uri(keys + "/" + key.path("id").asString())
                        .retrieve()
                        .toBodilessEntity();
            }
        }
        return post(
                        keys,
                        Map.of(
                                "name",
                                "demo",
                                "scopes",
                                EnumSet.allOf(Scope.class).stream()
                                        .map(WireNames::of)
                                        .toList()))
                .path("key")
                .asString();
    }

    void put(String path, Map<String, ?> body) {
        send(HttpMethod.PUT, path, MediaType.APPLICATION_JSON, body);
    }

    JsonNode post(String path, Object body) {
        return send(HttpMethod.POST, path, MediaType.APPLICATION_JSON, body);
    }

    void csv(HttpMethod method, String path, String file) {
        send(method, path, new MediaType("text", "csv", UTF_8), file);
    }

    private JsonNode send(HttpMethod method, String path, MediaType type, Object body) {
        return requireNonNull(rest.method(method)
                .uri(path)
                .contentType(type)
                .body(body)
                .retrieve()
                .body(JsonNode.class));
    }
}
