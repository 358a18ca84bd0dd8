package dev.sluice.system.values;

import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import io.lettuce.core.Range;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Streams are trimmed while Redis has a consumer group that PostgreSQL doesn't show. */
class UnknownGroupDrill {

    private static Servers servers;
    private static SluiceNode node;

    private final Site site = Site.on(node.admin(), "meter");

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

    @Test
    void aGroupGetsTheValuesThatPassTheBacklogLimitBeforeItIsCommitted() throws SQLException {
        String stream = subscribe("all");
        String witness = subscribe("witness");
        site.push(numbered("meter", "n", 0, 100));
        site.awaitDrained();

        CompletableFuture<ConsumerGroup> group;
        try (Connection commit = servers.hold("SELECT FROM config_versions WHERE topic = 'subscriptions' FOR UPDATE")) {
            group = CompletableFuture.supplyAsync(() -> site.group("all", "new", "startFrom", "earliest"));
            eventually()
                    .until(() ->
                            servers.onRedis(redis -> redis.xinfoGroups(stream).size()) == 1);
            // The second trim of the witness shows that the round before it has ended.
            pushUntilTrimmed(witness, 100);
            pushUntilTrimmed(witness, 200);
            commit.rollback();
        }

        assertThat(group.join().figure("backlog")).isEqualTo(300);
        assertThat(numbers(group.join().consume(300))).containsExactlyInAnyOrderElementsOf(range(0, 300));
    }

    @Test
    void aGroupThatAReaderMadeInRedisHoldsBackNoStreamButItsOwnAndThatOnlyDuringAnOutage() {
        String stream = subscribe("direct");
        List<String> others =
                IntStream.range(0, 8).mapToObj(n -> subscribe("other" + n)).toList();
        site.push(numbered("meter", "n", 0, 100));
        site.awaitDrained();
        servers.onRedis(redis -> redis.xgroupCreate(StreamOffset.from(stream, "0"), "own"));

        servers.postgres().crash();
        try {
            site.push(numbered("meter", "n", 100, 200));
            others.forEach(other -> awaitOnly(other, 100));
            assertThat(length(stream)).isEqualTo(2);
        } finally {
            servers.postgres().start();
        }

        awaitOnly(stream, 100);
        eventually().ignoreExceptions().untilAsserted(site::awaitDrained);
    }

    private String subscribe(String name) {
        site.subscribe(name, "durable", "maxBacklog", 100);
        return site.streamKey(name);
    }

    private void pushUntilTrimmed(String stream, int from) {
        site.push(numbered("meter", "n", from, from + 100));
        awaitOnly(stream, from);
    }

    private static void awaitOnly(String stream, int offset) {
        eventually()
                .until(() -> servers.onRedis(redis -> redis.xrange(stream, Range.unbounded())).stream()
                        .map(entry -> Integer.parseInt(entry.getBody().get("offset")))
                        .toList()
                        .equals(List.of(offset)));
    }

    private static long length(String stream) {
        return servers.onRedis(redis -> redis.xlen(stream));
    }
}
