package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Dump;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

/** Equipment ends on the newest write through freezes, restores and erasures. */
class WriteSafetyDrill {

    private static final String ASKING_FOR_LEAVE =
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%point_writes%'";

    @AutoClose
    private final Servers servers = Servers.startLocal();

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers);

    @Test
    void writesThatWaitedForAFrozenWorkerEndOnTheLastAccepted() throws IOException {
        try (SluiceNode worker = SluiceNode.serving(servers).roles("worker").launch()) {
            Site site =
                    new Site(Customer.create(node.roles("api,poller").start().admin()));
            try (Thermostat thermostat = new Thermostat(site)) {
                worker.awaitReady();
                for (int round = 0; round < 3; round++) {
                    worker.freeze();
                    List<String> groups = IntStream.rangeClosed(1, 12)
                            .mapToObj(value -> site.submit(Thermostat.write(value)))
                            .toList();
                    worker.thaw();

                    assertThat(groups)
                            .map(thermostat::outcome)
                            .isSubsetOf("succeeded", "superseded")
                            .endsWith("succeeded");
                    assertThat(thermostat.value()).isEqualTo(12);
                }
            }
        }
    }

    @Test
    void aRestoredDumpRepeatsNoWriteUntilItIsResumedAndLeavesNoKeyWithoutARow() throws IOException {
        Site site = new Site(Customer.create(node.start().admin()));
        try (Thermostat thermostat = new Thermostat(site)) {
            site.api()
                    .put(
                            "/schedules/lower",
                            Map.of(
                                    "action",
                                    "point-write",
                                    "cron",
                                    "0 0 29 2 *",
                                    "timeZone",
                                    "UTC",
                                    "items",
                                    Thermostat.write(16)))
                    .ok();
            servers.jdbc()
                    .sql("UPDATE schedules SET next_at = now() + interval '11 seconds'")
                    .update();
            String lower = thermostat.submit(17, Instant.now().plusSeconds(12));
            String tomorrow = thermostat.submit(18, Instant.now().plus(Duration.ofDays(1)));
            Dump dump = Dump.of(servers);
            assertThat(thermostat.outcome(lower)).isEqualTo("succeeded");
            assertThat(thermostat.outcome(site.submit(Thermostat.write(21)))).isEqualTo("succeeded");
            site.api()
                    .put(
                            "/subscriptions/all",
                            Map.of(
                                    "points",
                                    List.of(Map.of("device", "*", "point", "*")),
                                    "deliveryReliability",
                                    "durable"))
                    .ok();
            site.api()
                    .put("/subscriptions/all/groups/reader", Map.of("startFrom", "earliest"))
                    .ok();
            assertThat(subscriptionKeys()).isNotEmpty();
            node.terminate();

            dump.restore();
            node.start();

            Site.patiently()
                    .untilAsserted(() -> assertThat(site.api().all("/task-groups?status=paused"))
                            .map(group -> group.get("waitingReason").asString())
                            .containsExactly("restored", "restored"));
            Site.patiently().untilAsserted(() -> assertThat(subscriptionKeys()).isEmpty());
            assertThat(thermostat.group(tomorrow).get("status").asString()).isEqualTo("scheduled");
            assertThat(thermostat.value()).isEqualTo(21);

            site.api().post("/task-groups/" + lower + "/resume").ok();
            assertThat(thermostat.outcome(lower)).isEqualTo("succeeded");
            assertThat(thermostat.value()).isEqualTo(17);
        }
    }

    @Test
    void aRestartResumesWritesButASnapshotOfTheDiskDoesNot() throws IOException {
        Site site = new Site(Customer.create(node.start().admin()));
        try (Thermostat thermostat = new Thermostat(site)) {
            Path data = Path.of(servers.jdbc()
                    .sql("SHOW data_directory")
                    .query(String.class)
                    .single());
            Path snapshot = Scratch.folder().resolve("data");
            Instant due = Instant.now().plusSeconds(10);
            String lower = thermostat.submit(17, due);
            servers.postgres().stop();
            Programs.run("cp", "-a", data.toString(), snapshot.toString());
            Site.patiently().until(() -> Instant.now().isAfter(due));
            servers.postgres().start();
            Site.patiently().until(() -> thermostat.value() == 17);
            assertThat(thermostat.outcome(site.submit(Thermostat.write(21)))).isEqualTo("succeeded");

            servers.postgres().stop();
            FileSystemUtils.deleteRecursively(data);
            Programs.run("cp", "-a", snapshot.toString(), data.toString());
            servers.postgres().start();

            awaitRestored(thermostat, lower);
        }
    }

    @Test
    void aCopyOfALocalDataFolderCountsAsRestored() throws IOException {
        try (SluiceNode local = new SluiceNode("local").start();
                Thermostat thermostat = new Thermostat(new Site(Customer.create(local.admin())))) {
            Path backup = Scratch.folder().resolve("backup");
            String lower = thermostat.submit(17, Instant.now().plusSeconds(15));
            local.terminate();
            Programs.run("cp", "-a", local.dataDir().toString(), backup.toString());
            local.start();
            assertThat(thermostat.outcome(lower)).isEqualTo("succeeded");
            assertThat(thermostat.outcome(thermostat.submit(21, Instant.now()))).isEqualTo("succeeded");
            local.terminate();

            local.setting("sluice.data-dir", backup).start();

            awaitRestored(thermostat, lower);
            local.terminate();
        }
    }

    @Test
    void erasingATenantWithdrawsItsWritesAndTheLastOneIsLoggedWithNeitherDetailsNorItsName() throws IOException {
        Api admin = node.start().admin();
        Site site = new Site(Customer.create(admin));
        String name = site.customer().name();
        try (ModbusPeer peer = ModbusPeer.tcp()) {
            Setpoints setpoints = new Setpoints(site, peer);
            setpoints.answer(10);

            admin.delete("/admin/tenants/" + name + "?erase=true").expect(204);
            admin.post("/admin/tenants", Map.of("name", name)).expect(201);
            setpoints.answerAll();

            Site.patiently().until(() -> servers.figure("SELECT count(*) FROM devices") == 0);
            assertThat(setpoints.sent()).isEqualTo(11);
            assertThat(admin.all("/admin/audit?q=point-write"))
                    .allMatch(entry -> entry.get("detail").isEmpty());
            assertThat(admin.all("/admin/audit?q=point-write&tenant=" + name)).hasSize(10);
        }
    }

    @Test
    void leaveToWriteThatComesTooLateIsGivenBack() throws IOException, SQLException {
        Site site = new Site(Customer.create(node.start().admin()));
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 20)) {
            // Leave that was kept would block the point for four timeouts, and the write would expire.
            site.device("room", peer.device(1), "timeout", "30s");
            site.holding("room", "name,address,writable\nsetpoint,0,true\n");
            site.awaitStatus("room", "online");
            String group;
            try (Connection marks = servers.hold("LOCK TABLE point_write_marks IN SHARE MODE")) {
                group = site.submit(List.of(Map.of(
                        "device",
                        "room",
                        "point",
                        "setpoint",
                        "value",
                        17,
                        "expiresAt",
                        Instant.now().plusSeconds(60).toString())));
                Site.patiently().until(() -> servers.figure(ASKING_FOR_LEAVE) >= 2);
                marks.rollback();
            }

            assertThat(Site.outcome(site.results(group).get(0))).isEqualTo("succeeded");
            assertThat(peer.requests()).filteredOn(ModbusPeer.Request::isWrite).hasSize(1);
        }
    }

    private static void awaitRestored(Thermostat thermostat, String group) {
        Site.patiently()
                .ignoreExceptionsInstanceOf(AssertionError.class)
                .until(() -> !Set.of("scheduled", "queued", "running")
                        .contains(thermostat.group(group).get("status").asString()));
        assertThat(thermostat.value()).isEqualTo(21);
        assertThat(thermostat.group(group).get("waitingReason").asString()).isEqualTo("restored");
    }

    private List<String> subscriptionKeys() {
        return servers.onRedis(redis -> redis.keys("*/subscriptions/*"));
    }
}
