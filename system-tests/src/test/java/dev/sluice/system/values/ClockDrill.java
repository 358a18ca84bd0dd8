package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.LocalPostgres;
import dev.sluice.system.CountingMeter;
import dev.sluice.system.WrongClock;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** No wrong clock deletes, loses or misdates anything. */
class ClockDrill {

    private static final String DAYS = "SELECT count(DISTINCT first_at / 86400000) FROM history_blocks";

    @AutoClose
    private final Servers servers = Servers.startLocal();

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers).setting("sluice.values.settle-after", "1s");

    @Test
    void aNodeTwoYearsAheadInAnotherZoneKeepsHistoryAndDatesEverythingByTheDatabase() throws IOException {
        Site site = withFiveDaysOfHistory();
        node.environment(WrongClock.by("+730d"))
                .jvmOption("-Duser.timezone=Pacific/Auckland")
                .start();
        Instant start = Instant.now().minusSeconds(1);
        try (CountingMeter meter = new CountingMeter();
                HttpTarget target = new HttpTarget()) {
            meter.register(site.customer(), "polled");
            site.push(List.of(Map.of("device", "meter", "point", "now", "value", 1)));
            node.admin()
                    .put("/admin/actions/send", Map.of("type", "http", "url", target.url(), "tenants", List.of("*")))
                    .ok();
            site.api()
                    .put(
                            "/schedules/soon",
                            Map.of(
                                    "action",
                                    "send",
                                    "cron",
                                    "0 0 29 2 *",
                                    "timeZone",
                                    "UTC",
                                    "items",
                                    List.of(Map.of("n", 1))))
                    .ok();
            servers.jdbc().sql("UPDATE schedules SET next_at = now()").update();

            Site.eventually()
                    .until(() -> site.latest("meter").size() == 2
                            && !site.latest("polled").isEmpty());
            Site.eventually()
                    .until(() ->
                            !site.api().all("/task-groups?status=completed").isEmpty());
            String group = site.api().all("/task-groups").get(0).get("id").asString();
            List<JsonNode> times = new ArrayList<>(site.api()
                    .get("/task-groups/" + group + "/executions")
                    .json()
                    .findValues("startedAt"));
            times.add(site.latest("polled").get(0).get("at"));
            times.add(site.api()
                    .all("/values/latest?device=meter&point=now")
                    .get(0)
                    .get("at"));
            assertThat(times)
                    .hasSizeGreaterThan(2)
                    .allSatisfy(time -> assertThat(Instant.parse(time.asString()))
                            .isBetween(start, Instant.now().plusSeconds(1)));
        }
        assertThat(servers.figure(DAYS)).isGreaterThanOrEqualTo(5);
        assertThat(Duration.ofMillis(node.admin()
                                .all("/admin/nodes")
                                .get(0)
                                .get("clockOffsetMs")
                                .asLong())
                        .plusSeconds(1)
                        .toDays())
                .isEqualTo(730);
    }

    @Test
    void aDatabaseThatJumpsTwoYearsAheadDeletesNothingAndWhatHasTrulyExpiredIsLogged() {
        // History is then kept by the day, so a part of it expires below on any day of the week.
        node.environment(Map.of("SLUICE_VALUES_HISTORY_RETENTION", "30d"));
        Site site = withFiveDaysOfHistory();
        long audited = servers.figure("SELECT count(*) FROM audit_log");
        String limit = "SELECT until FROM retention_limits WHERE clock = 'PostgreSQL'";
        restartPostgres(WrongClock.by("+730d"));
        node.start();
        long limitAtStart = servers.figure(limit);

        Site.eventually().until(() -> servers.figure(limit) > limitAtStart);

        assertThat(servers.figure(limit) - limitAtStart)
                .isLessThan(Duration.ofHours(1).toMillis());
        assertThat(node.output()).contains("The clock of PostgreSQL says").doesNotContain("Retention deleted");
        assertThat(servers.figure("SELECT count(*) FROM audit_log")).isEqualTo(audited);
        node.terminate();
        restartPostgres(Map.of());
        node.start();
        assertThat(site.api()
                        .all("/values/history?device=meter&point=p&from="
                                + Instant.now().minus(Duration.ofDays(9))))
                .hasSize(5);

        node.terminate();
        node.setting("sluice.values.history-retention", "3d").start();
        Site.eventually().until(() -> node.output().contains("Retention deleted a partition of history"));
    }

    @Test
    void withTheClocksOfTheServersApartValuesStillReachANewSubscriptionThroughAWipe() throws SQLException {
        restartPostgres(WrongClock.by("+420"));
        Site site = Site.on(node.start().admin(), "meter");
        site.subscribe("all", "durable");
        ConsumerGroup readers = site.group("all", "readers");
        try (Connection saves = servers.hold("SELECT FROM point_subscriptions FOR NO KEY UPDATE")) {
            site.push(List.of(Map.of("device", "meter", "point", "p", "value", 7)));
            Site.eventually()
                    .until(() -> !site.latest("meter").isEmpty() && site.stageFigure("router", "pending") == 0);
            servers.onRedis(
                    redis -> redis.unlink(redis.keys("*/subscriptions/*").toArray(String[]::new)));
            saves.rollback();
        }

        assertThat(Site.numbers(readers.consume(1))).containsExactly(7L);
    }

    @Test
    void aThawedPollerDropsTheReadingThatWaitedInItsSocket() throws IOException {
        Customer customer = Customer.create(node.start().admin());
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 1)) {
            customer.admin()
                    .put("/devices/meter", Site.body(peer.device(1), "pollInterval", "250ms", "timeout", "30s"))
                    .ok();
            customer.api()
                    .send(
                            "PUT",
                            "/devices/meter/points?addressing=wire",
                            "text/csv",
                            "name,table,address,type\ntotal,holding,0,uint16\n")
                    .ok();
            Site site = new Site(customer, customer.api());
            Site.eventually().until(() -> !site.latest("meter").isEmpty());
            AtomicBoolean frozen = new AtomicBoolean();
            peer.behave(request -> {
                if (!frozen.get()) {
                    node.freeze();
                    frozen.set(true);
                }
                return ModbusPeer.Conduct.PROPER;
            });
            Site.eventually().during(Duration.ofSeconds(3)).untilTrue(frozen);
            peer.set(1, ModbusPeer.HOLDING, 0, 2);
            Instant thawedAt = Instant.now();
            node.thaw();

            Site.eventually()
                    .untilAsserted(() -> assertThat(Site.numbers(
                                    site.api().all("/values/history?device=meter&point=total&from=" + thawedAt)))
                            .containsOnly(2L));
        }
    }

    /** Leaves the node stopped. */
    private Site withFiveDaysOfHistory() {
        Site site = Site.on(node.start().admin(), "meter");
        site.push(IntStream.rangeClosed(1, 5)
                .mapToObj(day -> Map.<String, Object>of(
                        "device",
                        "meter",
                        "point",
                        "p",
                        "value",
                        day,
                        "at",
                        Instant.now().minus(Duration.ofDays(day)).toString()))
                .toList());
        Site.eventually().until(() -> servers.figure(DAYS) == 5);
        node.terminate();
        return site;
    }

    private void restartPostgres(Map<String, String> environment) {
        servers.postgres().stop();
        ((LocalPostgres) servers.postgres()).start(environment);
    }
}
