package dev.sluice.system.deploy;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.LocalPostgres;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Events;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Relay;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A node that holds every lease loses a server which its rival still reaches. */
class CutOffNodeDrill {

    private static final Duration RECOVERY = Duration.ofSeconds(20);

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final Relay postgres = new Relay(servers.postgres().port());

    @AutoClose
    private final Relay redis = new Relay(servers.redis().port());

    @AutoClose
    private final ModbusPeer line = ModbusPeer.rtu().set(1, HOLDING, 0, 7);

    @AutoClose
    private final SluiceNode first = SluiceNode.serving(servers)
            .roles("worker,coordinator,pipeline,poller")
            .setting("spring.datasource.url", LocalPostgres.jdbcUrl(postgres.port()))
            .setting("spring.data.redis.port", redis.port());

    @AutoClose
    private final SluiceNode rival = SluiceNode.serving(servers).roles("worker,coordinator,pipeline,poller");

    @AutoClose
    private final SluiceNode api = SluiceNode.serving(servers).roles("api");

    @Test
    void itStopsBeforeItsSuccessorStartsAndGivesUpWhatItCannotDo() throws IOException {
        api.launch();
        first.start();
        try (Workload workload = new Workload(api.awaitReady().admin())) {
            Customer customer = workload.customer();
            Map<String, Object> device = line.device(1);
            device.put("pollInterval", "100ms");
            customer.admin().put("/devices/line", device).ok();
            customer.api()
                    .send(
                            "PUT",
                            "/devices/line/points?addressing=wire&table=holding&type=int16",
                            "text/csv",
                            "name,address\np,0")
                    .ok();
            await().atMost(RECOVERY).until(() -> line.openConnections() == 1);
            rival.start();
            await().atMost(RECOVERY).until(() -> held(rival, "shard") == 2);
            AtomicInteger mostMasters = new AtomicInteger();
            line.behave(request -> {
                mostMasters.accumulateAndGet(line.openConnections(), Math::max);
                return ModbusPeer.Conduct.PROPER;
            });
            assertThat(held(first, "links:default")).isOne();

            postgres.cut();
            await().atMost(RECOVERY).until(() -> held(rival, "shard") == 4 && held(rival, "links:default") == 1);
            assertRoutedOnlyByCurrentSettings(customer);
            workload.assertResumesWithin(RECOVERY);
            assertThat(mostMasters).hasValue(1);
            assertThat(first.output()).contains("Giving up shard", "Giving up links");

            postgres.moveTo(servers.postgres().port());
            await().atMost(RECOVERY).until(() -> held(first, "shard") == 2 && held(first, "partition") == 2);
            redis.cut();
            await().atMost(RECOVERY).until(() -> held(rival, "shard") == 4 && held(rival, "partition") == 4);
            first.anonymous().get("/actuator/health/readiness").expect(503);
            workload.assertResumesWithin(RECOVERY);
            workload.assertNothingLost();
        }
    }

    /** The node that is cut off has never heard of this subscription, so it would route past it. */
    private void assertRoutedOnlyByCurrentSettings(Customer customer) {
        Api tenant = customer.api();
        tenant.put(
                        "/subscriptions/new",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "d*", "point", "new")),
                                "deliveryReliability",
                                "realtime"))
                .ok();
        try (Events live = tenant.events("/subscriptions/new/live")) {
            for (int device = 0; device < 8; device++) {
                String name = "d" + device;
                tenant.post("/values", List.of(Map.of("device", name, "point", "new", "value", 1)))
                        .expect(202);
                await().atMost(Duration.ofSeconds(5))
                        .until(() -> live.received().stream()
                                .anyMatch(event ->
                                        event.findValuesAsString("device").contains(name)));
            }
        }
    }

    private long held(SluiceNode node, String kind) {
        return servers.jdbc()
                .sql("SELECT count(*) FROM leases WHERE kind = ? AND owner LIKE ?")
                .params(kind, "%-" + node.process().pid() + "-%")
                .query(Long.class)
                .single();
    }
}
