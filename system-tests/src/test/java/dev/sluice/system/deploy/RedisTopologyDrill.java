package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Both halves on Cluster and Sentinel, with TLS and an ACL user, configured by the Helm chart's variables alone. */
class RedisTopologyDrill {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration RECOVERY = Duration.ofSeconds(20);

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final RedisFarm farm = new RedisFarm();

    @Test
    void bothHalvesRunOnAClusterAndLoseNothingWhenAMasterFailsOverToALaggingReplica() throws IOException {
        List<Integer> nodes = new ArrayList<>();
        List<String> create =
                new ArrayList<>(List.of("--cluster-yes", "--cluster-replicas", "1", "--cluster", "create"));
        while (nodes.size() < 6) {
            nodes.add(farm.startServer(
                    "cluster-enabled yes\ntls-cluster yes\ncluster-node-timeout 3000\ncluster-port " + Ports.free()));
            create.add("127.0.0.1:" + nodes.get(nodes.size() - 1));
        }
        farm.ask(nodes.get(0), create.toArray(String[]::new));
        await().atMost(PATIENCE)
                .until(() -> nodes.stream()
                        .allMatch(port -> farm.ask(port, "cluster", "info").contains("cluster_state:ok")));
        List<Integer> masters = nodes.subList(0, 3);
        nodes.subList(3, 6).forEach(farm::awaitReplicating);

        try (SluiceNode node = start(chart("cluster", nodes));
                Workload workload = new Workload(node.admin()).withPolling()) {
            workload.flow().flow();
            assertThat(masters)
                    .allSatisfy(port -> assertThat(farm.ask(port, "keys", "*")).contains("/default/"));
            assertThat(node.output()).doesNotContain("\"ERROR\"", "\"WARN\"");

            // It holds the subscription, and not every shard that feeds it.
            String stream = workload.customer()
                    .api()
                    .get("/subscriptions/all")
                    .json()
                    .get("streamKey")
                    .asString();
            int master = masters.stream()
                    .filter(port -> farm.ask(port, "keys", "*").contains(stream))
                    .findAny()
                    .orElseThrow();
            int replica = nodes.stream()
                    .filter(port -> farm.ask(port, "info", "replication").contains("master_port:" + master))
                    .findAny()
                    .orElseThrow();
            farm.lag(replica, master);
            workload.flow();
            farm.signal(master, "STOP");

            workload.assertResumesWithin(RECOVERY);
            workload.assertNothingLost();
            assertThat(farm.ask(replica, "role")).startsWith("master");
            assertThat(node.output()).contains("restoring it from PostgreSQL").doesNotContain("NOPERM");
        }
    }

    @Test
    void nothingIsLostInAPlannedFailoverNorWhenAFrozenMasterIsReplacedByALaggingReplica() throws IOException {
        int first = farm.startServer("");
        int second = farm.startServer("replicaof 127.0.0.1 " + first);
        farm.awaitReplicating(second);
        List<Integer> sentinels =
                List.of(farm.startSentinel(first), farm.startSentinel(first), farm.startSentinel(first));
        Chart chart = chart("sentinel", sentinels)
                .set("redis.sentinel.master", "main")
                .set("redis.sentinel.username", RedisFarm.USER)
                .secret("redis.sentinel.password", RedisFarm.PASSWORD);

        try (SluiceNode node = start(chart);
                Workload workload = new Workload(node.admin()).withPolling()) {
            awaitWatching(sentinels, first);
            workload.flow();

            assertThat(farm.ask(sentinels.get(0), "sentinel", "failover", "main"))
                    .isEqualTo("OK");
            awaitWatching(sentinels, second);
            farm.awaitReplicating(first);
            workload.assertResumesWithin(RECOVERY);
            await().atMost(PATIENCE)
                    .until(() -> sentinels.stream()
                            .allMatch(port -> farm.ask(port, "sentinel", "replicas", "main")
                                    .contains("master-link-status\nok")));

            farm.lag(first, second);
            workload.flow();
            farm.signal(second, "STOP");

            workload.assertResumesWithin(RECOVERY);
            workload.assertNothingLost();
            assertThat(farm.ask(first, "role")).startsWith("master");
            assertThat(node.output()).doesNotContain("NOPERM");
        }
    }

    private void awaitWatching(List<Integer> sentinels, int master) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(sentinels)
                        .allSatisfy(port -> assertThat(farm.ask(port, "sentinel", "master", "main"))
                                .contains("port\n" + master, "num-slaves\n1\nnum-other-sentinels\n2")));
    }

    private Chart chart(String mode, List<Integer> ports) throws IOException {
        return new Chart(servers)
                .set("redis.mode", mode)
                .redisNodes(ports)
                .set("redis.username", RedisFarm.USER)
                .secret("redis.password", RedisFarm.PASSWORD)
                .set("redis.tls.enabled", true)
                .secret("redis.tls.ca", farm.certificate());
    }

    private static SluiceNode start(Chart chart) {
        return chart.node("api").roles("api,worker,coordinator,poller,pipeline").start();
    }
}
