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

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final RedisFarm farm = new RedisFarm();

    @Test
    void bothHalvesRunOnAThreeMasterCluster() throws IOException {
        List<Integer> masters = new ArrayList<>();
        List<String> create = new ArrayList<>(List.of("--cluster-yes", "--cluster", "create"));
        while (masters.size() < 3) {
            masters.add(farm.startServer("cluster-enabled yes\ntls-cluster yes\ncluster-port " + Ports.free()));
            create.add("127.0.0.1:" + masters.get(masters.size() - 1));
        }
        farm.ask(masters.get(0), create.toArray(String[]::new));
        await().atMost(PATIENCE)
                .until(() -> masters.stream()
                        .allMatch(port -> farm.ask(port, "cluster", "info").contains("cluster_state:ok")));

        try (SluiceNode node = start(chart("cluster", masters));
                Workload workload = new Workload(node.admin())) {
            assertThat(workload.flow().flow().assertNothingLost()).isZero();

            assertThat(masters)
                    .allSatisfy(port -> assertThat(farm.ask(port, "keys", "*")).contains("/default/"));
            assertThat(node.output()).doesNotContain("\"ERROR\"", "\"WARN\"");
        }
    }

    @Test
    void bothHalvesCarryOnThroughASentinelFailover() throws IOException {
        int master = farm.startServer("repl-diskless-sync-delay 0");
        int replica = farm.startServer("replicaof 127.0.0.1 " + master);
        await().atMost(PATIENCE)
                .until(() -> farm.ask(replica, "info", "replication").contains("master_link_status:up"));
        List<Integer> sentinels =
                List.of(farm.startSentinel(master), farm.startSentinel(master), farm.startSentinel(master));
        Chart chart = chart("sentinel", sentinels)
                .set("redis.sentinel.master", "main")
                .set("redis.sentinel.username", RedisFarm.USER)
                .secret("redis.sentinel.password", RedisFarm.PASSWORD);

        try (SluiceNode node = start(chart);
                Workload workload = new Workload(node.admin())) {
            await().atMost(PATIENCE)
                    .until(() -> sentinels.stream()
                            .allMatch(port -> farm.ask(port, "sentinel", "master", "main")
                                    .contains("num-slaves\n1\nnum-other-sentinels\n2")));
            workload.flow().hold();
            // Replication is asynchronous: only values that have reached the replica can survive.
            farm.ask(master, "set", "mark", "here");
            await().pollDelay(Duration.ZERO)
                    .atMost(PATIENCE)
                    .until(() -> farm.ask(replica, "get", "mark").equals("here"));

            farm.kill(master);

            workload.flow().assertNothingLost();
            assertThat(farm.ask(replica, "role")).startsWith("master");
            assertThat(node.output()).doesNotContain("NOPERM");
        }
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
