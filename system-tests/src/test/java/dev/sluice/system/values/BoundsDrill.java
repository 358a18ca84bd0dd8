package dev.sluice.system.values;

import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What one tenant's load, or one stuck table, may cost the others. */
class BoundsDrill {

    private static Servers servers;
    private static StatementCounter statements;
    private static SluiceNode node;

    private final Site site = Site.on(node.admin(), "meter");

    @BeforeAll
    static void start() {
        servers = Servers.start();
        statements = StatementCounter.install(servers);
        node = SluiceNode.serving(servers)
                .roles("api,pipeline")
                .setting("sluice.values.max-staged-values", 50_000)
                .start();
    }

    @AfterAll
    static void stop() {
        node.close();
        servers.close();
    }

    @Test
    void aBackfillThatOutrunsTheCompactorIsHeldBackAloneAndLosesNothing() throws SQLException {
        // Points are staged in bands of 128 ids.
        site.push(IntStream.range(0, 200)
                .mapToObj(n -> value("meter", "filler" + n, 0, 0))
                .toList());
        site.push("meter", "p", 0, 0);
        servers.figure("SELECT max(nextval(pg_get_serial_sequence('points', 'id'))) FROM generate_series(1, 128)");
        Site other = Site.on(node.admin(), "other");
        var accepted = new AtomicInteger(1);
        BooleanSupplier pushMore = () -> {
            boolean taken = site.api()
                            .post("/values", numbered("meter", "p", accepted.get(), accepted.get() + 5000))
                            .status()
                    == 202;
            accepted.addAndGet(taken ? 5000 : 0);
            return taken;
        };

        try (Connection compactor = servers.hold("LOCK TABLE history_unsummarized")) {
            while (accepted.get() < 110_000) {
                assertThat(pushMore.getAsBoolean()).isTrue();
            }
            eventually()
                    .until(() -> site.api()
                                    .post("/values", numbered("meter", "p", 0, 1))
                                    .status()
                            == 503);
            assertThat(pushMore.getAsBoolean()).isFalse();
            other.push("other", "p", 1, 1);
            compactor.rollback();
        }

        eventually().until(pushMore::getAsBoolean);
        site.awaitDrained();
        assertThat(site.api().all("/values/history?device=meter&point=p&bucket=366d").stream()
                        .mapToInt(bucket -> bucket.get("count").asInt())
                        .sum())
                .isEqualTo(accepted.get());
    }

    @Test
    void aLockedMirrorHoldsUpNoAlarm() throws SQLException {
        site.rule("hot", "above", "threshold", 80);

        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE")) {
            site.push("meter", "temp", 20, 0);
            eventually().until(() -> site.stageFigure("mirror", "oldestAgeMs") > 1500);
            site.push("meter", "temp", 90, 1);
            eventually().until(() -> site.alarms().size() == 1);
            mirror.rollback();
        }

        site.awaitHistory("meter", "temp", List.of(20L, 90L));
    }

    @Test
    void manySubscriptionsShareTheArchivesCommits() {
        int subscriptions = 200;
        IntStream.range(0, subscriptions).forEach(n -> site.subscribe("s" + n, "durable"));
        site.awaitDrained();
        statements.reset();

        site.push("meter", "p", 1, 1);
        site.awaitDrained();

        assertThat(servers.figure("SELECT count(DISTINCT subscription_id) FROM subscription_archive"))
                .isGreaterThanOrEqualTo(subscriptions);
        assertThat(statements.count("INSERT INTO subscription_checkpoints")).isBetween(1L, subscriptions / 10L);
    }

    @Test
    void manySubscriptionsThatRedisLostShareThemToo() throws SQLException {
        int subscriptions = 200;
        IntStream.range(0, subscriptions).forEach(n -> site.subscribe("s" + n, "durable"));
        site.awaitDrained();
        String archived = "SELECT count(*) FROM subscription_archive";
        long before = servers.figure(archived);
        try (Connection saves = servers.hold("LOCK TABLE point_subscriptions IN EXCLUSIVE MODE")) {
            site.push("meter", "p", 1, 1);
            eventually()
                    .until(() -> site.stageFigure("router", "backlog") + site.stageFigure("router", "pending") == 0);
            servers.onRedis(redis -> redis.del(redis.keys("*/subscriptions/*").toArray(String[]::new)));
            statements.reset();
            saves.rollback();
        }

        site.awaitDrained();

        assertThat(servers.figure(archived) - before).isEqualTo(subscriptions);
        assertThat(statements.count("INSERT INTO subscription_checkpoints")).isBetween(1L, subscriptions / 4L);
    }
}
