package dev.sluice.system.values;

import static dev.sluice.system.values.ConsumerGroup.valuesOf;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import io.lettuce.core.Consumer;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XReadArgs;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Redis loses all that it holds, or a part, under an api node and a pipeline node. */
class RedisLossDrill {

    private static Servers servers;
    private static SluiceNode api;
    private static SluiceNode pipeline;

    private final Site site = Site.on(api.admin(), "meter");

    @BeforeAll
    static void start() {
        servers = Servers.start();
        api = SluiceNode.serving(servers).roles("api").launch();
        pipeline = SluiceNode.serving(servers)
                .roles("pipeline")
                .setting("sluice.values.max-archive", "200KB")
                .start();
        api.awaitReady();
    }

    @AfterAll
    static void stop() {
        pipeline.close();
        api.close();
        servers.close();
    }

    @Test
    void twoWipesLoseNothingOfAGroupThatIsBehindNorOfHistoryOrAlarms() {
        site.subscribe("all", "durable", "maxBacklog", 3000);
        ConsumerGroup behind = site.group("all", "behind", "startFrom", "latest");
        site.rule("one", "equals", "threshold", 3999);

        for (int from = 0; from < 10_000; from += 100) {
            site.push(numbered("meter", "n", from, from + 100));
            if (from == 3900 || from == 7000) {
                flush();
            }
        }

        site.awaitHistory("meter", "n", range(0, 10_000));
        site.awaitDrained();
        // A delivery that is trimmed while it is pending comes again, with or without a wipe.
        String stream = site.streamKey("all");
        eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 30);
        assertThat(behind.figure("backlog")).isEqualTo(10_000);
        assertThat(numbers(behind.consume(10_000))).containsExactlyInAnyOrderElementsOf(range(0, 10_000));
        assertThat(behind.figure("backlog") + behind.figure("dropped")).isZero();
        // Restored values may come after newer ones, and late values are judged 3 s later.
        eventually().untilAsserted(() -> assertThat(site.alarms()).hasSize(1));
        assertThat(numbers(site.latest("meter"))).containsExactly(9999L);
    }

    @Test
    void aWipeRepeatsNothingThatHasLeftTheStreamWhileItsJournalRowRemains() throws SQLException {
        site.subscribe("all", "durable", "maxBacklog", 100);
        ConsumerGroup away = site.group("all", "away");
        String streamStart =
                "SELECT stream_start FROM subscription_checkpoints WHERE subscription_id = " + subscriptionId();
        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE")) {
            site.push(numbered("meter", "n", 0, 500));
            // Longer than a restore looks back by itself.
            eventually().until(() -> site.stageFigure("mirror", "oldestAgeMs") > 11_000);
            site.push(numbered("meter", "n", 500, 900));
            site.push(numbered("meter", "n", 900, 1000));
            eventually().until(() -> servers.figure(streamStart) == 900);

            flush();
            mirror.rollback();
        }

        site.push("meter", "n", 1000, 1000);
        Site.awaitEmptyJournal(servers);
        assertThat(away.figure("backlog")).isEqualTo(1001);
        assertThat(numbers(away.consume(1001))).containsExactlyInAnyOrderElementsOf(range(0, 1001));
    }

    @Test
    void aWipeRepeatsNothingWhileAStageIsStalledForLongerThanTheRetention() throws SQLException {
        site.subscribe("all", "durable", "retention", "1s");
        ConsumerGroup group = site.group("all", "g");
        String removable = "SELECT max(removable_before) FROM subscription_checkpoints WHERE subscription_id = "
                + subscriptionId();
        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE")) {
            site.push(numbered("meter", "n", 0, 500));
            group.consume(500);
            eventually().ignoreExceptions().until(() -> servers.figure(removable) == 500);
            // The archive is trimmed each 2 s.
            long age = site.stageFigure("mirror", "oldestAgeMs");
            eventually().until(() -> site.stageFigure("mirror", "oldestAgeMs") > age + 4000);

            flush();
            mirror.rollback();
        }

        site.push("meter", "n", 500, 500);
        Site.awaitEmptyJournal(servers);
        assertThat(group.figure("backlog")).isEqualTo(1);
    }

    @Test
    void whatLeavesTheStreamBeforeItIsSavedIsArchivedAndNotRepeatedAfterAWipe() throws SQLException {
        site.subscribe("all", "durable", "maxBacklog", 100);
        ConsumerGroup group = site.group("all", "g");
        String stream = site.streamKey("all");
        String streamStart =
                "SELECT max(stream_start) FROM subscription_checkpoints WHERE subscription_id = " + subscriptionId();
        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE");
                Connection saves = Site.holdSaves(servers, stream)) {
            site.push(numbered("meter", "n", 0, 500));
            group.consume(500);
            site.push(numbered("meter", "n", 500, 1000));
            group.consume(500);
            site.push("meter", "n", 1000, 1000);
            group.consume(1);
            eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 1);
            saves.rollback();
            eventually().ignoreExceptions().until(() -> servers.figure(streamStart) == 1000);

            flush();
            mirror.rollback();
        }

        site.push("meter", "n", 1001, 1001);
        Site.awaitEmptyJournal(servers);
        assertThat(group.figure("backlog")).isEqualTo(1);
        ConsumerGroup later = site.group("all", "later", "startFrom", "earliest");
        assertThat(numbers(later.consume(1002))).isEqualTo(range(0, 1002));
    }

    @Test
    void valuesThatNoStageHadSeenComeBackFromTheJournal() {
        site.subscribe("all", "durable");
        ConsumerGroup group = site.group("all", "g");
        site.rule("high", "above", "threshold", 5);
        pipeline.freeze();
        try {
            site.push(numbered("meter", "n", 0, 10));
            flush();
        } finally {
            pipeline.thaw();
        }

        assertThat(numbers(group.consume(10))).isEqualTo(range(0, 10));
        site.awaitHistory("meter", "n", range(0, 10));
        eventually().until(() -> site.alarms().size() == 1);
    }

    @Test
    void positionsPendingDeliveriesAndDeadLettersSurviveAndWhatWasAcknowledgedStaysSo() {
        site.subscribe("all", "durable");
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "100ms", "maxDeliveries", 1);
        for (int n = 0; n < 3; n++) {
            site.push("meter", "n", n, n);
            group.take("a");
            group.awaitFigure("deadLetters", n + 1);
        }
        site.group("all", "g", "ackTimeout", "10m");
        List<JsonNode> dead = site.api().all(group.path() + "/dead-letters");
        group.send("dead-letters/discard", dead.subList(0, 1));
        site.push("meter", "n", 3, 3);
        JsonNode held = group.take("a");
        site.push("meter", "n", 4, 4);
        group.send("ack", List.of(group.take("a")));
        group.send("dead-letters/replay", dead.subList(1, 2));
        site.push("meter", "n", 5, 5);
        site.awaitDrained();

        flush();

        assertThat(List.of(group.figure("backlog"), group.figure("pending"))).containsExactly(2L, 1L);
        assertThat(site.api().all(group.path() + "/dead-letters")).containsExactly(dead.get(2));
        assertThat(group.send("ack", List.of(held))).isOne();
        assertThat(numbers(valuesOf(group.available()))).containsExactly(1L, 5L);
    }

    @Test
    void aDirectReaderFindsItsStreamAndItsPlaceAgain() {
        String stream = streamWithTheFirstOfTwoEntriesAcknowledged();

        flush();

        assertThat(offsetsOnceTheGroupIsBack(stream)).containsExactly("2");
    }

    @Test
    void aDirectReaderWaitsWhileTheJournalRefillsAStreamThatIsNotYetRestored() throws SQLException {
        String stream;
        try (Connection mirror = servers.hold("LOCK TABLE point_values IN SHARE MODE")) {
            stream = streamWithTheFirstOfTwoEntriesAcknowledged();
            try (Connection restores = Site.holdSaves(servers, stream)) {
                flush();

                eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 2);
                assertThatThrownBy(() -> readDirectly(stream)).hasMessageStartingWith("NOGROUP");
                restores.rollback();
            }
            mirror.rollback();
        }

        assertThat(offsetsOnceTheGroupIsBack(stream)).containsExactly("2");
    }

    @Test
    void theLatestValueIsNeverMissingWhileItsHashIsLostAndRefilled() {
        site.push("meter", "n", 5, 5);
        site.awaitDrained();
        List<String> hashes = Site.awaitCompleteLatestHashes(servers);

        var reads = CompletableFuture.supplyAsync(() ->
                Stream.generate(() -> numbers(site.latest("meter"))).limit(300).toList());
        servers.onRedis(redis -> {
            while (!reads.isDone()) {
                hashes.forEach(key -> redis.rename(key, key + "-away"));
                hashes.forEach(key -> redis.rename(key + "-away", key));
            }
            return null;
        });

        assertThat(reads.join()).containsOnly(List.of(5L));
    }

    @Test
    void anAppendThatFailsForOneSubscriptionIsNotRepeatedForAnother() {
        List<String> names = List.of("a", "all", "z");
        names.forEach(name -> site.subscribe(name, "durable"));
        List<ConsumerGroup> groups =
                names.stream().map(name -> site.group(name, "g")).toList();
        // A key of the wrong type makes every append to this subscription fail.
        String sources = site.streamKey("all").replace("/stream", "/sources");
        servers.onRedis(redis -> redis.set(sources, "broken"));

        site.push(numbered("meter", "n", 0, 5));
        eventually().until(() -> site.stageFigure("router", "oldestAgeMs") > 1000);
        servers.onRedis(redis -> redis.del(sources));

        site.awaitDrained();
        assertThat(groups)
                .allSatisfy(group ->
                        assertThat(numbers(valuesOf(group.available()))).isEqualTo(range(0, 5)));
    }

    @Test
    void aTenantsArchiveIsBoundedAndWhatItDropsIsReported() {
        site.subscribe("all", "durable", "maxBacklog", 10);
        ConsumerGroup away = site.group("all", "away");
        Random random = new Random(1);
        for (int push = 0; push < 3; push++) {
            site.push(IntStream.range(200 * push, 200 * push + 200)
                    .mapToObj(n -> Site.value("meter", "text", new BigInteger(5000, random).toString(36), n))
                    .toList());
            site.awaitDrained();
        }

        String archiveBytes =
                "SELECT sum(length(data)) FROM subscription_archive WHERE subscription_id = " + subscriptionId();
        eventually().until(() -> servers.figure(archiveBytes) <= 200 * 1024);

        JsonNode pulled = away.pull("a", 1, "0s");
        long dropped = pulled.at("/gap/count").longValue();
        assertThat(dropped).isPositive();
        assertThat(dropped + valuesOf(pulled.required("deliveries").values()).size() + away.figure("backlog"))
                .isEqualTo(600);
    }

    @Test
    void aSubscriptionSavedJustBeforePostgresGoesAwayGetsItsValuesMeanwhile() {
        site.push("meter", "n", 0, 0);
        site.awaitDrained();
        site.subscribe("all", "durable");
        String stream = site.streamKey("all");
        servers.postgres().crash();
        try {
            site.push("meter", "n", 1, 1);

            eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 1);
        } finally {
            servers.postgres().start();
        }
        eventually()
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(numbers(site.history("meter", "n"))).containsExactly(0L, 1L));
    }

    private long subscriptionId() {
        return Site.subscriptionIdOf(site.streamKey("all"));
    }

    private String streamWithTheFirstOfTwoEntriesAcknowledged() {
        site.subscribe("all", "durable");
        site.group("all", "direct");
        String stream = site.streamKey("all");
        site.push(numbered("meter", "n", 0, 2));
        eventually().until(() -> servers.onRedis(redis -> redis.xlen(stream)) == 1);
        String first = readDirectly(stream).get(0).getId();
        servers.onRedis(redis -> redis.xack(stream, "direct", first));
        site.push(numbered("meter", "n", 2, 5));
        String saved =
                "SELECT max((head::jsonb ->> 'values')::bigint) FROM subscription_checkpoints WHERE subscription_id = "
                        + subscriptionId();
        eventually().ignoreExceptions().until(() -> servers.figure(saved) == 5);
        return stream;
    }

    /** Waits through NOGROUP, as the manual tells a reader to, and takes the first answer. */
    private static List<String> offsetsOnceTheGroupIsBack(String stream) {
        return eventually()
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).startsWith("NOGROUP"))
                .until(() -> readDirectly(stream), entries -> true)
                .stream()
                .map(entry -> entry.getBody().get("offset"))
                .toList();
    }

    @SuppressWarnings("unchecked")
    private static List<StreamMessage<String, String>> readDirectly(String stream) {
        return servers.onRedis(
                redis -> redis.xreadgroup(Consumer.from("direct", "me"), XReadArgs.StreamOffset.lastConsumed(stream)));
    }

    private static void flush() {
        servers.onRedis(redis -> redis.flushall());
    }
}
