package dev.sluice.system.values;

import static dev.sluice.system.values.ConsumerGroup.valuesOf;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A subscription's stream changes while megabytes of it are on their way to PostgreSQL. */
class InterruptedSaveDrill {

    private static final int BURST = 90_000;

    /** Long enough for a burst to take several passes. */
    private static final String POINT = "supply-air-temperature";

    private static Servers servers;
    private static SluiceNode node;

    private final Site site = Site.on(node.admin(), "meter");
    private ConsumerGroup group;
    private String stream;

    @BeforeAll
    static void start() {
        servers = Servers.start();
        node = SluiceNode.serving(servers).roles("api,pipeline").start();
    }

    @AfterAll
    static void stop() {
        node.close();
        servers.close();
    }

    @BeforeEach
    void subscribe() {
        stream = subscribeTo("all", POINT);
        group = site.group("all", "g", "ackTimeout", "10m");
        site.push("meter", POINT, 0, 0);
        site.awaitDrained();
    }

    @Test
    void aSaveLeavesLaterAppendsToTheNextSoThatItEnds() throws SQLException {
        duringSaveOfBurst(() -> route(BURST, BURST + 1000));

        site.awaitDrained();
        assertThat(archived("count(DISTINCT xmin::text)")).as("commits").isEqualTo(2);
        assertThat(numbers(group.consume(BURST + 1000))).isEqualTo(range(0, BURST + 1000));
    }

    @Test
    void aWipeDuringASaveLosesNothing() throws SQLException {
        duringSaveOfBurst(() -> servers.onRedis(redis -> redis.flushall()));

        assertThat(numbers(group.consume(BURST))).isEqualTo(range(0, BURST));
        site.awaitDrained();
        assertThat(archived("max(end_offset)")).as("offsets, with no hole").isEqualTo(BURST);
        assertThat(group.figure("backlog") + group.figure("dropped")).isZero();
    }

    @Test
    void aTrimDuringASaveLeavesNoHoleInTheArchive() throws SQLException {
        // While its journal rows remain, no row of the archive expires and a wipe offers every entry again.
        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE")) {
            duringSaveOfBurst(() -> {
                group.consume(BURST);
                eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 0);
            });
            eventually().until(() -> archived("coalesce(sum(end_offset - start_offset), 0)") == BURST - 1);
            eventually().until(() -> savedStreamStart() == BURST);

            servers.onRedis(redis -> redis.flushall());
            mirror.rollback();
        }

        Site.awaitEmptyJournal(servers);
        assertThat(group.figure("backlog") + group.figure("dropped")).isZero();
    }

    @Test
    void entriesThatAreTrimmedDuringASaveAreNotClaimedByTheArchive() throws SQLException {
        duringSaveOfBurst(this::dropCopies, () -> {
            group.consume(BURST);
            eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 0);
            route(BURST, BURST + 1000);
        });
        site.awaitDrained();
        assertThat(archived("coalesce(max(end_offset - start_offset), 0)")).isLessThanOrEqualTo(13_000);

        wipeAfterAHole();

        assertThat(numbers(group.consume(1000))).isEqualTo(range(BURST, BURST + 1000));
        assertThat(group.figure("backlog") + group.figure("dropped")).isZero();
    }

    @Test
    void aSaveThatMeetsAHoleKeepsWhatFollowsIt() throws SQLException {
        var taken = new ArrayList<JsonNode>();
        duringSaveOfBurst(this::dropCopies, () -> {
            while (taken.size() < 80) {
                taken.add(group.take("a"));
            }
            group.send("ack", taken);
            eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) <= 11);
        });
        site.awaitDrained();
        assertThat(archived("max(end_offset - start_offset)"))
                .as("no row spans the hole")
                .isLessThanOrEqualTo(13_000);

        wipeAfterAHole();

        int read = valuesOf(taken).size();
        assertThat(numbers(group.consume(BURST - read))).isEqualTo(range(read, BURST));
        assertThat(group.figure("backlog") + group.figure("dropped")).isZero();
    }

    @Test
    void aSubscriptionThatIsLostBeforeOneSaveOfSeveralPassesGetsEveryValue() throws SQLException {
        String gateStream = subscribeTo("gate", "gate");
        site.awaitDrained();
        try (Connection saves = Site.holdSaves(servers, stream);
                Connection gate = Site.holdSaves(servers, gateStream)) {
            site.push("meter", "gate", 0, 0);
            eventually().until(() -> site.stageFigure("archive", "pending") == 1);
            route(1, BURST);
            gate.rollback();
            eventually().until(() -> site.stageFigure("archive", "backlog") == 0);
            List<String> keys = servers.onRedis(redis -> redis.keys(stream.replace("/stream", "/*")));
            servers.onRedis(redis -> redis.del(keys.toArray(String[]::new)));
            saves.rollback();
        }

        site.awaitDrained();
        assertThat(numbers(group.consume(BURST))).isEqualTo(range(0, BURST));
    }

    private void duringSaveOfBurst(Runnable change) throws SQLException {
        duringSaveOfBurst(() -> {}, change);
    }

    /** Runs {@code change} while one save, which began with the whole burst unsaved, waits to write its first row. */
    private void duringSaveOfBurst(Runnable beforeSave, Runnable change) throws SQLException {
        try (Connection saves = Site.holdSaves(servers, stream);
                Connection rows = servers.hold("LOCK TABLE subscription_archive IN SHARE MODE")) {
            route(1, BURST);
            beforeSave.run();
            saves.rollback();
            eventually()
                    .until(() -> servers.jdbc()
                            .sql(
                                    "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'relation' AND query LIKE ?)")
                            .param("INSERT INTO subscription_archive%")
                            .query(Boolean.class)
                            .single());
            change.run();
            rows.rollback();
        }
    }

    /** Returns the key of its stream. */
    private String subscribeTo(String name, String point) {
        site.subscribe(name, "durable", "retention", "1s", "points", List.of(Map.of("device", "*", "point", point)));
        return site.streamKey(name);
    }

    /** Without them, as after an upgrade, a save reads the stream itself, and a trim leaves a hole. */
    private void dropCopies() {
        servers.onRedis(redis -> redis.del(stream.replace("/stream", "/unarchived")));
    }

    /** The archive lacks a hole's sources, so any journal rows of those would be delivered again. */
    private static void wipeAfterAHole() {
        Site.awaitEmptyJournal(servers);
        servers.onRedis(redis -> redis.flushall());
    }

    private long savedStreamStart() {
        return servers.figure("SELECT stream_start FROM subscription_checkpoints WHERE subscription_id = "
                + Site.subscriptionIdOf(stream));
    }

    private void route(int from, int to) {
        site.push(numbered("meter", POINT, from, to));
        String counters = stream.replace("/stream", "/counters");
        eventually().until(() -> Integer.toString(to).equals(servers.onRedis(redis -> redis.hget(counters, "values"))));
    }

    private long archived(String figure) {
        return servers.jdbc()
                .sql("SELECT " + figure + " FROM subscription_archive WHERE subscription_id = ? AND start_offset > 0")
                .param(Site.subscriptionIdOf(stream))
                .query(Long.class)
                .single();
    }
}
