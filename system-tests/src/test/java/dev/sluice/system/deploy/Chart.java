package dev.sluice.system.deploy;

import static java.util.Objects.requireNonNull;

import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The Helm chart, rendered for servers on this machine. */
final class Chart {
    private final Map<String, String> secrets = new HashMap<>();
    private final List<String> settings = new ArrayList<>();

    Chart(Servers servers) {
        secrets.put("admin-key", SluiceNode.ADMIN_KEY);
        secrets.put("secret-key", SluiceNode.SECRET_KEY);

        secrets.put("postgres-password", servers.postgres().password());
        secrets.put("redis-password", servers.redis().password());
        set("postgres.url", servers.jdbcUrl());
        redisNodes(List.of(servers.redis().port()));
    }

    Chart set(String name, Object value) {
        Collections.addAll(settings, "--set", name + "=" + value);
        return this;
    }

    Chart redisNodes(List<Integer> ports) {
        return set(
                "redis.nodes",
                ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(",", "{", "}")));
    }

    Chart secret(String setting, String value) {
        secrets.put(setting, value);
        return set(setting + ".name", "sluice").set(setting + ".key", setting);
    }

    Collection<String> secrets() {
        return secrets.values();
    }

    List<JsonNode> render() {
        List<String> command = new ArrayList<>(List.of(
                Project.program("helm").toString(),
                "template",
                "test",
                Project.file("helm").toString()));
        command.addAll(settings);
        return YAMLMapper.shared()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(Programs.run(new ProcessBuilder(command)))
                .readAll();
    }

    /** A node with the role's rendered environment. Only the port and the data folder, which a pod has to itself, differ. */
    SluiceNode node(String role) {
        JsonNode container = render().stream()
                .filter(resource -> resource.at("/metadata/name").asString().endsWith("-" + role)
                        && resource.path("spec").has("template"))
                .findAny()
                .orElseThrow()
                .at("/spec/template/spec/containers/0");
        Map<String, String> environment = new HashMap<>();
        container
                .get("env")
                .forEach(variable -> environment.put(
                        variable.get("name").asString(),
                        variable.has("value")
                                ? variable.get("value").asString()
                                : requireNonNull(secrets.get(variable.at("/valueFrom/secretKeyRef/key")
                                        .asString()))));
        environment.keySet().removeAll(Set.of("SERVER_PORT", "SLUICE_DATA_DIR", "SLUICE_BACNET_PORT"));
        return new SluiceNode(container.at("/args/0").asString()).environment(environment);
    }
}
