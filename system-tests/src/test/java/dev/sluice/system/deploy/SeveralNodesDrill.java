package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.CountingMeter;
import dev.sluice.testing.Api;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Each role as its own process, with the environment that the Helm chart renders for it. */
class SeveralNodesDrill {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @AutoClose
    private final Servers servers = Servers.start();

    private final Chart chart = new Chart(servers);
    private final List<SluiceNode> nodes = Stream.of(
                    "api", "worker", "worker", "coordinator", "pipeline", "poller", "poller")
            .map(chart::node)
            .toList();

    @AfterEach
    void stopNodes() {
        nodes.forEach(SluiceNode::close);
    }

    @Test
    void nodesMigrateTogetherAndRestartOneByOneWithNothingLost() throws Exception {
        nodes.forEach(SluiceNode::launch);
        nodes.forEach(SluiceNode::awaitReady);
        Api admin = nodes.get(0).admin();
        assertThat(servers.jdbc()
                        .sql("SELECT version FROM flyway_schema_history WHERE success AND version IS NOT NULL")
                        .query(String.class)
                        .list())
                .isNotEmpty()
                .doesNotHaveDuplicates();
        nodes.stream()
                .skip(1)
                .forEach(node -> node.admin().get("/admin/tenants").expect(404));

        try (Workload workload = new Workload(admin);
                CountingMeter first = new CountingMeter();
                CountingMeter second = new CountingMeter()) {
            Map<String, CountingMeter> meters = Map.of("first", first, "second", second);
            meters.forEach((name, meter) -> meter.register(workload.customer(), name));
            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(admin.get("/admin/nodes?role=worker").items())
                        .map(node -> node.at("/leases/partition").asInt(0))
                        .containsExactly(2, 2);
                assertThat(admin.get("/admin/nodes?role=poller").items())
                        .hasSize(2)
                        .noneMatch(node -> node.get("leases").isEmpty());
            });

            workload.flow();
            for (SluiceNode node : nodes) {
                node.terminate();
                node.start();
                workload.flow();
            }

            assertThat(workload.assertNothingLost()).as("items delivered twice").isZero();
            meters.forEach((name, meter) -> {
                List<Integer> served =
                        IntStream.rangeClosed(1, meter.reads()).boxed().toList();
                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(
                                        workload.customer().api().all("/values/history?point=reads&device=" + name))
                                .map(value -> value.get("value").asInt(0))
                                .contains(meter.reads())
                                .containsAll(served)
                                .hasSizeGreaterThan(served.size()));
            });
        }
        assertLogsAreStructuredAndHoldNoSecret();
    }

    @Test
    void everyOptionOfTheChartRenders() {
        List.of(
                        "ingress.enabled",
                        "bacnet.hostNetwork",
                        "monitoring.serviceMonitor",
                        "monitoring.alertRules",
                        "monitoring.dashboard")
                .forEach(option -> chart.set(option, true));

        assertThat(chart.render())
                .map(resource -> resource.get("kind").asString())
                .contains(
                        "Deployment",
                        "StatefulSet",
                        "PodDisruptionBudget",
                        "Service",
                        "Ingress",
                        "ServiceMonitor",
                        "PrometheusRule",
                        "ConfigMap");
        assertThatThrownBy(() -> chart.set("roles.api.replica", 2).render()).hasMessageContaining("replica");
    }

    private void assertLogsAreStructuredAndHoldNoSecret() {
        String output = nodes.stream().map(SluiceNode::output).collect(Collectors.joining());
        List<JsonNode> entries =
                output.lines().map(JsonMapper.shared()::readTree).toList();

        assertThat(output).doesNotContain(chart.secrets()).doesNotContainPattern("sluice_\\p{XDigit}{64}");
        assertThat(entries).noneMatch(entry -> entry.at("/log/level").asString().equals("ERROR"));
        assertThat(entries).anyMatch(entry -> entry.has("tenant") && entry.has("taskGroupId"));
    }
}
