package dev.sluice.system.platform;

import dev.sluice.testing.Api;
import dev.sluice.testing.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An operation of the OpenAPI document, which lists every route of the running jar. */
record Route(String method, String path, String scope, JsonNode operation) {
    private static final Pattern VARIABLE = Pattern.compile("([^/]+)/\\{[^}]+}");

    static List<Route> all(Api api) {
        List<Route> routes = new ArrayList<>();
        api.get("/v3/api-docs")
                .ok()
                .json()
                .get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> routes.add(new Route(
                        method.toUpperCase(Locale.ROOT),
                        path,
                        operation.get("x-scope").asString(),
                        operation))));
        return routes;
    }

    boolean namesAResource() {
        return path.contains("{") || requiredParameters().anyMatch(Set.of("device", "action")::contains);
    }

    /** {@code names} has a value for each collection in a path, such as {@code devices}, and for each required parameter. */
    Response call(Api api, UnaryOperator<String> names, Object body) {
        return call(api, names, body, "");
    }

    /** {@code more} is added to the query. */
    Response call(Api api, UnaryOperator<String> names, Object body, String more) {
        String filled = VARIABLE.matcher(path)
                .replaceAll(match -> match.group(1) + "/" + Api.encode(names.apply(match.group(1))));
        String query = requiredParameters()
                .map(name -> name + "=" + Api.encode(names.apply(name)))
                .collect(Collectors.joining("&"));
        return api.send(
                method,
                filled + "?" + query + more,
                "application/json",
                method.equals("GET") || method.equals("DELETE") ? null : body);
    }

    Stream<JsonNode> queryParameters() {
        return operation
                .path("parameters")
                .valueStream()
                .filter(parameter -> parameter.path("in").asString("").equals("query"));
    }

    private Stream<String> requiredParameters() {
        return queryParameters()
                .filter(parameter -> parameter.path("required").asBoolean(false))
                .map(parameter -> parameter.get("name").asString());
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
