package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.LocalPostgres;
import dev.sluice.local.LocalRedis;
import dev.sluice.local.Ports;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Relay;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One node with every role, which reaches each server through an address that moves or goes silent. */
class AddressFaultsDrill {

    private static final Duration RECOVERY = Duration.ofSeconds(20);

    @AutoClose
    private final Servers servers = Servers.startLocal();

    @AutoClose
    private final Relay postgres = new Relay(servers.postgres().port());

    @AutoClose
    private final Relay redis = new Relay(servers.redis().port());

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers)
            .setting("spring.datasource.url", LocalPostgres.jdbcUrl(postgres.port()))
            .setting("spring.data.redis.port", redis.port())
            .start();

    @Test
    void workResumesWhenOpenConnectionsGoSilentAndWhenRedisMoves() throws IOException {
        LocalRedis successor =
                new LocalRedis(Scratch.folder(), Ports.free(), servers.redis().password(), false);
        successor.start();
        try (Workload workload = new Workload(node.admin()).withPolling()) {
            workload.flow();
            postgres.silenceOpenConnections();
            workload.assertResumesWithin(RECOVERY);

            redis.silenceOpenConnections();
            workload.assertResumesWithin(RECOVERY);

            // The old master stays up and takes writes, and the new one is empty.
            redis.moveTo(successor.port());
            await().atMost(RECOVERY).until(() -> node.output().contains("moving to the new master"));
            servers.redis().crash();
            workload.assertResumesWithin(RECOVERY);

            workload.assertNothingLost();
        } finally {
            successor.crash();
        }
    }

    @Test
    void aStandbyDoesNotCountAsUpAndTheNodeFollowsAnAddressThatMovesLate() throws IOException {
        try (PostgresReplica standby = new PostgresReplica(servers.postgres());
                PostgresReplica successor = new PostgresReplica(servers.postgres());
                Workload workload = new Workload(node.admin()).withPolling()) {
            workload.flow();

            // An orderly stop hands both replicas all that was written.
            postgres.moveTo(standby.port());
            servers.postgres().stop();
            successor.promote();
            await().during(Duration.ofSeconds(5)).atMost(RECOVERY).untilAsserted(() -> {
                node.anonymous().get("/actuator/health/readiness").expect(503);
                assertThat(node.admin().get("/actuator/prometheus").body())
                        .contains("sluice_server_up{server=\"postgres\"} 0");
            });
            postgres.moveTo(successor.port());

            Instant deadline = Instant.now().plus(RECOVERY);
            workload.assertResumesWithin(RECOVERY);
            // Readiness shows the last probe, which may be older than the recovery.
            await().atMost(Duration.between(Instant.now(), deadline))
                    .untilAsserted(() ->
                            node.anonymous().get("/actuator/health/readiness").expect(200));
            workload.assertNothingLost();
        }
    }

    @Test
    void aReplicaThatWasBehindGivesNoIdTwiceAndGetsTheValuesThatItMissed() throws IOException {
        try (PostgresReplica replica = new PostgresReplica(servers.postgres())) {
            Customer kept = withMeter();
            push(kept, 1);
            replica.catchUpWith(servers);
            replica.fallBehind();
            Customer lost = withMeter();
            push(lost, 666);
            push(kept, 2);
            await().atMost(RECOVERY)
                    .until(() -> servers.jdbc()
                                    .sql("SELECT count(*) FROM ingest_journal")
                                    .query(Long.class)
                                    .single()
                            == 0);

            servers.postgres().crash();
            replica.promote();
            postgres.moveTo(replica.port());

            await().atMost(RECOVERY)
                    .ignoreExceptions()
                    .until(() -> node.admin().get("/admin/tenants").items().size() == 1);
            Customer next = withMeter();
            next.api()
                    .send("PUT", "/devices/meter/points", "text/csv", "name\np")
                    .ok();
            assertThat(next.api().all("/values/latest?device=meter")).isEmpty();
            push(next, 3);
            await().atMost(RECOVERY).untilAsserted(() -> {
                assertThat(values(next, "latest?device=meter")).containsExactly(3);
                assertThat(values(next, "history?device=meter&point=p")).containsExactly(3);
                assertThat(values(kept, "history?device=meter&point=p")).containsExactly(1, 2);
                lost.api().get("/devices").expect(401);
            });
            assertThat(deliveries(next)).containsExactly(3);
            assertThat(deliveries(kept)).containsExactly(1, 2);
        }
    }

    private Customer withMeter() {
        Customer customer = Customer.create(node.admin());
        customer.api().put("/devices/meter", Map.of("protocol", "push")).ok();
        customer.api()
                .put(
                        "/subscriptions/all",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "*", "point", "*")),
                                "deliveryReliability",
                                "durable"))
                .ok();
        customer.api()
                .put("/subscriptions/all/groups/g", Map.of("startFrom", "earliest"))
                .ok();
        return customer;
    }

    private static void push(Customer customer, int value) {
        customer.api()
                .post("/values", List.of(Map.of("device", "meter", "point", "p", "value", value)))
                .expect(202);
    }

    private static List<Integer> values(Customer customer, String route) {
        return customer.api().all("/values/" + route).stream()
                .map(value -> value.get("value").asInt())
                .toList();
    }

    private static List<Integer> deliveries(Customer customer) {
        return customer
                .api()
                .post("/subscriptions/all/groups/g/pull", Map.of("consumer", "c", "wait", "20s"))
                .ok()
                .json()
                .findValues("value")
                .stream()
                .map(JsonNode::asInt)
                .toList();
    }
}
