package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import dev.sluice.testing.Api;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redis as hosted services offer it: sharded behind one address, and with some commands taken away. */
class ManagedRedisDrill {

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final RedisFarm farm = new RedisFarm();

    @Test
    void bothHalvesRunWhereNoCommandMayCrossSlotsAndNoneMayAskForMemoryOrAPattern() throws IOException {
        int port = farm.startServer("cluster-enabled yes\ntls-cluster yes\ncluster-port " + Ports.free());
        farm.ask(
                port,
                Stream.concat(
                                Stream.of("cluster", "addslots"),
                                IntStream.range(0, 16_384).mapToObj(Integer::toString))
                        .toArray(String[]::new));
        farm.ask(port, "acl", "setuser", RedisFarm.USER, "-memory", "-psubscribe");
        await().until(() -> farm.ask(port, "cluster", "info").contains("cluster_state:ok"));

        try (SluiceNode node = node(port).start();
                Workload workload = new Workload(node.admin()).withPolling()) {
            Api api = workload.customer().api();
            api.put(
                            "/subscriptions/short",
                            Map.of(
                                    "points",
                                    List.of(Map.of("device", "d0", "point", "n")),
                                    "deliveryReliability",
                                    "durable",
                                    "maxBacklog",
                                    2))
                    .ok();
            api.put("/subscriptions/short/groups/away", Map.of("startFrom", "earliest"))
                    .ok();
            workload.flow().flow().assertNothingLost();

            String stream =
                    api.get("/subscriptions/short").json().get("streamKey").asString();
            await().atMost(Duration.ofMinutes(1)).until(() -> Integer.parseInt(farm.ask(port, "xlen", stream)) <= 2);
            assertThat(api.post("/subscriptions/short/groups/away/pull", Map.of("consumer", "c"))
                            .ok()
                            .json()
                            .at("/deliveries/0/values/0/value")
                            .asInt(-1))
                    .isZero();
            assertThat(node.output()).doesNotContain("CROSSSLOT", "NOPERM", "\"ERROR\"");
        }
    }

    @Test
    void aNodeNamesWhatRedisRefusesAndDoesNotStart() throws IOException {
        int port = farm.startServer("");
        farm.ask(port, "acl", "setuser", RedisFarm.USER, "-xinfo", "-subscribe");

        try (SluiceNode node = node(port).launch()) {
            assertThat(node.awaitExit()).isNotZero();
            assertThat(node.output())
                    .contains("Redis refuses what Sluice needs", "XINFO: ", "SUBSCRIBE: ")
                    .doesNotContain("XADD");
        }
    }

    private SluiceNode node(int port) throws IOException {
        return new Chart(servers)
                .set("redis.mode", "standalone")
                .redisNodes(List.of(port))
                .set("redis.username", RedisFarm.USER)
                .secret("redis.password", RedisFarm.PASSWORD)
                .set("redis.tls.enabled", true)
                .secret("redis.tls.ca", farm.certificate())
                .node("api")
                .roles("api,worker,coordinator,poller,pipeline");
    }
}
