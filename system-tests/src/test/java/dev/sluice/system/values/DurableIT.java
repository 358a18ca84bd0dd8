package dev.sluice.system.values;

import static dev.sluice.system.values.ConsumerGroup.valuesOf;
import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Servers;
import io.lettuce.core.Consumer;
import io.lettuce.core.XClaimArgs;
import io.lettuce.core.XReadArgs;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class DurableIT {

    private final Site site = Site.with("meter");

    @BeforeEach
    void subscribe() {
        site.subscribe("all", "durable");
    }

    @Test
    void groupsAreIndependentAndStartWhereTheyChose() {
        site.push(numbered("meter", "p", 0, 10));
        ConsumerGroup early = site.group("all", "early");
        early.awaitFigure("backlog", 10);
        ConsumerGroup late = site.group("all", "late", "startFrom", "latest");
        site.push(numbered("meter", "p", 10, 15));

        assertThat(numbers(early.consume(15))).isEqualTo(range(0, 15));
        assertThat(numbers(late.consume(5))).isEqualTo(range(10, 15));
    }

    @Test
    void aSecondPutNeverMovesThePosition() {
        ConsumerGroup group = site.group("all", "g");
        site.push(numbered("meter", "p", 0, 3));
        group.awaitFigure("backlog", 3);

        site.group("all", "g", "startFrom", "latest", "ackTimeout", "2m");

        assertThat(group.status().required("ackTimeout").asString()).isEqualTo("2m");
        assertThat(numbers(group.consume(3))).isEqualTo(range(0, 3));
    }

    @Test
    void consumersShareTheWorkAndTheFiguresAreTrue() {
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "10m");
        site.push(numbered("meter", "p", 0, 3));
        site.push(numbered("meter", "p", 3, 7));
        site.push(numbered("meter", "p", 7, 12));
        group.awaitFigure("backlog", 12);

        JsonNode first = group.take("a");
        JsonNode second = group.take("b");
        assertThat(numbers(valuesOf(List.of(first, second)))).isEqualTo(range(0, 7));
        assertThat(group.send("ack", List.of(first, first))).isOne();

        JsonNode status = site.api().get("/consumer-groups").items().get(0);
        assertThat(status.required("subscription").asString()).isEqualTo("all");
        assertThat(status.required("backlog").intValue()).isEqualTo(5);
        assertThat(status.required("pending").intValue()).isOne();
        assertThat(status.required("oldestAgeMs").longValue()).isPositive();
        assertThat(status.required("consumers").values())
                .extracting(consumer -> consumer.required("name").asString() + consumer.required("pending"))
                .containsExactly("a0", "b1");
        String labels =
                "{group=\"g\",subscription=\"all\",tenant=\"" + site.customer().name() + "\"} ";
        eventually()
                .untilAsserted(() -> assertThat(site.customer()
                                .admin()
                                .get("/actuator/prometheus")
                                .body()
                                .lines())
                        .contains(
                                "sluice_subscription_backlog" + labels + "5.0",
                                "sluice_subscription_pending" + labels + "1.0"));
    }

    @Test
    void aWaitingPullIsAnsweredWhenValuesCome() {
        ConsumerGroup group = site.group("all", "g");
        assertThat(group.pull("a", 1, "200ms").required("deliveries").values()).isEmpty();
        var waiting = CompletableFuture.supplyAsync(() -> group.take("a"));

        site.push("meter", "p", 7, 7);

        assertThat(numbers(valuesOf(List.of(waiting.join())))).containsExactly(7L);
    }

    @Test
    void whatIsNeverAcknowledgedComesAgainThenDiesAndCanBeReplayedToThatGroupAlone() {
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "300ms", "maxDeliveries", 2);
        ConsumerGroup other = site.group("all", "other");
        site.push(numbered("meter", "p", 0, 2));
        other.consume(2);

        JsonNode first = group.take("dead");
        JsonNode again = group.take("next");
        assertThat(again.required("id")).isEqualTo(first.required("id"));
        assertThat(again.required("deliveryCount").intValue()).isEqualTo(2);

        group.awaitFigure("deadLetters", 1);
        assertThat(group.figure("pending")).isZero();
        assertThat(numbers(valuesOf(site.api().all(group.path() + "/dead-letters"))))
                .isEqualTo(range(0, 2));

        site.group("all", "g", "ackTimeout", "10m");
        site.api().post(group.path() + "/dead-letters/replay").ok();
        assertThat(group.figure("backlog")).isEqualTo(2);
        JsonNode replayed = group.take("next");
        assertThat(replayed.required("values")).isEqualTo(first.required("values"));
        assertThat(replayed.required("deliveryCount").intValue()).isOne();
        assertThat(group.send("ack", List.of(replayed))).isOne();
        assertThat(List.of("backlog", "pending", "deadLetters")).allMatch(figure -> group.figure(figure) == 0);
        assertThat(other.available()).isEmpty();
    }

    @Test
    void deadLettersComeInPagesAndAreBoundedByTheBacklogLimit() {
        site.subscribe("all", "durable", "maxBacklog", 3);
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "100ms", "maxDeliveries", 1);
        for (int n = 0; n < 4; n++) {
            site.push("meter", "p", n, n);
            group.take("a");
            group.awaitFigure("pending", 0);
        }

        JsonNode page =
                site.api().get(group.path() + "/dead-letters?limit=2").ok().json();
        List<JsonNode> rest = site.api()
                .get(group.path() + "/dead-letters?cursor="
                        + page.required("next").asString())
                .items();
        assertThat(numbers(valuesOf(page.required("items").values()))).containsExactly(1L, 2L);
        assertThat(numbers(valuesOf(rest))).containsExactly(3L);
        assertThat(group.figure("dropped")).isOne();
        assertThat(group.send("dead-letters/discard", rest)).isOne();
        assertThat(group.figure("deadLetters")).isEqualTo(2);
    }

    @Test
    void aNackSpendsNoDelivery() {
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "10m", "maxDeliveries", 1);
        site.push("meter", "p", 1, 1);

        for (int round = 0; round < 3; round++) {
            JsonNode delivery = group.take("a");
            assertThat(delivery.required("deliveryCount").intValue()).isOne();
            assertThat(group.send("nack", List.of(delivery))).isOne();
        }
    }

    @Test
    void aNackedDeliveryWaitsOutItsDelayEvenPastTheAckTimeout() {
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "10m", "maxDeliveries", 1);
        site.push("meter", "p", 1, 1);
        JsonNode delivery = group.take("a");
        group.send("nack", List.of(delivery), "delay", "1h");
        site.group("all", "g", "ackTimeout", "100ms", "maxDeliveries", 1);

        assertThat(group.pull("a", 1, "600ms").required("deliveries").values()).isEmpty();

        group.send("nack", List.of(delivery), "delay", "200ms");
        assertThat(group.take("b").required("id")).isEqualTo(delivery.required("id"));
    }

    @Test
    void extendingStartsTheTimeoutAgain() {
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "10m");
        site.push("meter", "p", 1, 1);
        JsonNode delivery = group.take("a");
        String stream = site.streamKey("all");
        Installation.shared()
                .servers()
                .onRedis(redis -> redis.xclaim(
                        stream,
                        Consumer.from("g", "a"),
                        XClaimArgs.Builder.justid().idle(Duration.ofHours(1)),
                        delivery.required("id").asString()));

        assertThat(group.send("extend", List.of(delivery))).isOne();

        assertThat(group.available()).isEmpty();
    }

    @Test
    void aGroupCanSeekWithinTheRetention() {
        ConsumerGroup group = site.group("all", "g");
        site.push(numbered("meter", "p", 0, 5));
        group.consume(5);
        site.push(numbered("meter", "p", 5, 8));
        Instant second = Instant.ofEpochMilli(
                Long.parseLong(group.take("a").required("id").asString().split("-")[0]));
        Function<Object, Long> seek = to -> site.api()
                .post(group.path() + "/seek", Map.of("to", to.toString()))
                .ok()
                .json()
                .required("backlog")
                .longValue();

        assertThat(seek.apply("earliest")).isEqualTo(8);
        assertThat(seek.apply("latest")).isZero();
        assertThat(seek.apply(second)).isEqualTo(3);
        assertThat(seek.apply(second.plus(Duration.ofDays(1)))).isZero();

        site.push("meter", "p", 8, 8);
        assertThat(numbers(group.consume(1))).containsExactly(8L);
    }

    @Test
    void trimmingTakesOnlyWhatNoGroupNeedsEvenOneThatRedisHasLost() {
        site.subscribe("all", "durable", "retention", "1s");
        site.subscribe("unread", "durable", "retention", "1s");
        ConsumerGroup away = site.group("all", "away");
        String stream = site.streamKey("all");
        String unread = site.streamKey("unread");
        Servers servers = Installation.shared().servers();
        servers.onRedis(redis -> redis.xgroupDestroy(stream, "away"));
        site.push(numbered("meter", "p", 0, 5));
        site.awaitDrained();

        eventually().until(() -> servers.onRedis(redis -> redis.xlen(unread)) == 0);

        assertThat(numbers(away.consume(5))).isEqualTo(range(0, 5));
        assertThat(away.figure("dropped")).isZero();
    }

    @Test
    void aGroupPastItsBacklogLimitAndTheRetentionIsToldWhatItLostAndHarmsNoOther() {
        site.subscribe("all", "durable", "maxBacklog", 20, "retention", "1s");
        ConsumerGroup slow = site.group("all", "slow");
        ConsumerGroup quick = site.group("all", "quick");
        for (int from = 0; from < 50; from += 10) {
            site.push(numbered("meter", "p", from, from + 10));
            assertThat(numbers(quick.consume(10))).isEqualTo(range(from, from + 10));
        }
        slow.awaitFigure("dropped", 30);

        JsonNode pulled = slow.pull("a", 100, "0s");

        assertThat(pulled.required("gap"))
                .isEqualTo(JsonMapper.shared()
                        .valueToTree(Map.of("from", at(0).toString(), "to", at(29).toString(), "count", 30)));
        assertThat(numbers(valuesOf(pulled.required("deliveries").values()))).isEqualTo(range(30, 50));
        assertThat(slow.pull("a", 100, "0s").has("gap")).isFalse();
        assertThat(slow.status().required("lastGap")).isEqualTo(pulled.required("gap"));
        assertThat(quick.figure("dropped")).isZero();
    }

    @Test
    void aGroupThatKeepsUpKeepsADeliveryThatTheStreamOutgrows() {
        site.subscribe("all", "durable", "maxBacklog", 20, "retention", "1s");
        ConsumerGroup group = site.group("all", "g", "ackTimeout", "10m");
        site.push("meter", "p", 0, 0);
        group.take("a");

        for (int from = 1; from < 21; from += 10) {
            site.push(numbered("meter", "p", from, from + 10));
            group.consume(10);
        }

        group.awaitFigure("deadLetters", 1);
        assertThat(numbers(
                        valuesOf(site.api().get(group.path() + "/dead-letters").items())))
                .containsExactly(0L);
        assertThat(group.figure("dropped")).isZero();
    }

    @Test
    void aTrustedServiceCanReadTheStreamDirectly() {
        ConsumerGroup group = site.group("all", "direct");
        site.push(numbered("meter", "p", 0, 2));
        site.push(numbered("meter", "p", 2, 5));
        group.awaitFigure("backlog", 5);
        String stream = site.streamKey("all");

        @SuppressWarnings("unchecked")
        var entries = Installation.shared()
                .servers()
                .onRedis(redis ->
                        redis.xreadgroup(Consumer.from("direct", "me"), XReadArgs.StreamOffset.lastConsumed(stream)));

        Map<String, String> entry = entries.get(1).getBody();
        assertThat(entry)
                .containsOnlyKeys("version", "offset", "count", "from", "to", "values", "source", "position")
                .containsAllEntriesOf(Map.of(
                        "version",
                        "1",
                        "offset",
                        "2",
                        "count",
                        "3",
                        "from",
                        "" + at(2).toEpochMilli(),
                        "to",
                        "" + at(4).toEpochMilli()));
        assertThat(numbers(JsonMapper.shared().readTree(entry.get("values")).values()))
                .isEqualTo(range(2, 5));
        assertThat(group.figure("pending")).isEqualTo(2);
    }

    @Test
    void aSubscriptionWithGroupsCannotGoAndANewOneWithItsNameStartsEmpty() {
        ConsumerGroup group = site.group("all", "g");
        site.push("meter", "p", 1, 1);
        group.awaitFigure("backlog", 1);
        site.api().delete("/subscriptions/all").expect(409);
        site.api()
                .put("/subscriptions/all", Map.of("points", points("*", "*"), "deliveryReliability", "realtime"))
                .expect(409);

        site.api().delete(group.path()).expect(204);
        site.api().get(group.path()).expect(404);
        site.api().delete("/subscriptions/all").expect(204);

        site.subscribe("all", "durable");
        assertThat(site.group("all", "g").figure("backlog")).isZero();
    }

    @Test
    void badRequestsNameTheirField() {
        String group = site.group("all", "g").path();
        Api api = site.api();

        assertThat(List.of(
                        api.put("/subscriptions/x", Map.of("points", List.of(), "deliveryReliability", "both")),
                        api.put(
                                "/subscriptions/x",
                                Map.of("points", List.of(Map.of("device", "a")), "deliveryReliability", "both")),
                        api.put("/subscriptions/x", Map.of("points", points("*", "*"))),
                        api.put(
                                "/subscriptions/x",
                                Map.of("points", points("*", "*"), "deliveryReliability", "both", "maxBacklog", 0)),
                        api.put("/subscriptions/all/groups/h", Map.of()),
                        api.post(group + "/pull", Map.of("max", 1)),
                        api.post(group + "/pull", Map.of("consumer", "a", "wait", "2h")),
                        api.post(group + "/ack", Map.of("ids", List.of("+"))),
                        api.post(group + "/seek", Map.of("to", "yesterday")),
                        api.get(group + "/dead-letters?cursor=eA")))
                .extracting(
                        reply -> reply.expect(400).json().at("/errors/0/field").asString())
                .containsExactly(
                        "points",
                        "points[0].point",
                        "deliveryReliability",
                        "maxBacklog",
                        "startFrom",
                        "consumer",
                        "wait",
                        "ids",
                        "to",
                        "cursor");
    }
}
