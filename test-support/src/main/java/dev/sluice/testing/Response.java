package dev.sluice.testing;

import java.net.http.HttpHeaders;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

public record Response(int status, HttpHeaders headers, String body) {
    static final JsonMapper JSON = JsonMapper.shared();

    /** Fails, showing the body, on any other status. */
    public Response expect(int wanted) {
        if (status != wanted) {
            throw new AssertionError("Expected status " + wanted + " but got " + status + ": " + body);
        }
        return this;
    }

    /** Fails on any status but 2xx. */
    public Response ok() {
        return status / 100 == 2 ? this : expect(200);
    }

    public JsonNode json() {
        return JSON.readTree(body);
    }

    /** The items of a list. */
    public List<JsonNode> items() {
        return List.copyOf(ok().json().required("items").values());
    }

    /** The records of NDJSON. */
    public List<JsonNode> lines() {
        return ok().body.lines().map(JSON::readTree).toList();
    }

    /** The detail of a problem. */
    public String detail() {
        return json().required("detail").asString();
    }

    public String header(String name) {
        return headers.firstValue(name).orElse("");
    }
}
