package dev.sluice.system.values;

import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;

/**
 * Keeps numbered values flowing to every shard, shuffled and partly repeated, while two groups consume them. A push that
 * fails is sent again, as a gateway would.
 */
final class NumberedFlow implements AutoCloseable {

    static final List<String> DEVICES = List.of("d0", "d1", "d2", "d3");

    private static final int PER_PUSH = 10;
    private static final int MOST_PUSHES = 3000;

    private final Site site;
    private final Map<ConsumerGroup, Set<String>> consumed = new HashMap<>();
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(3);
    private final List<Future<?>> tasks = new ArrayList<>();
    private final Random random = new Random(1);
    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicInteger stopAt = new AtomicInteger(PER_PUSH * MOST_PUSHES);

    NumberedFlow(Api admin) {
        site = Site.on(admin, DEVICES.toArray(String[]::new));
        site.subscribe("all", "both");
        for (String name : List.of("a", "b")) {
            consumed.put(site.group("all", name, "ackTimeout", "10s"), ConcurrentHashMap.newKeySet());
        }
        repeat(this::pushNext);
        consumed.forEach((group, seen) -> repeat(() -> consume(group, seen)));
        awaitMore();
    }

    Site site() {
        return site;
    }

    /** Waits until further pushes have been accepted, and returns the newest number. */
    long awaitMore() {
        int wanted = accepted.get() + 5 * PER_PUSH;
        eventually().until(() -> accepted.get() >= wanted);
        return accepted.get() - 1L;
    }

    /** Waits until both groups have had this number of every device. */
    void awaitConsumed(long number) {
        eventually()
                .until(() -> consumed.values().stream()
                        .allMatch(seen -> DEVICES.stream().allMatch(device -> seen.contains(device + " " + number))));
    }

    /** Stops pushing, and checks that every accepted value is everywhere it should be. */
    void assertNothingLost(Servers servers) {
        awaitMore();
        int total = stopPushing();
        site.awaitDrained();
        for (String device : DEVICES) {
            assertThat(numbers(site.history(device, "n"))).isEqualTo(range(0, total));
            assertThat(numbers(site.latest(device))).containsExactly(total - 1L);
            assertThat(Mirrored.values(servers, site, device))
                    .extracting(JsonNode::intValue)
                    .containsExactly(total - 1);
        }
        consumed.forEach((group, seen) -> {
            eventually().untilAsserted(() -> assertThat(seen).hasSize(total * DEVICES.size()));
            assertThat(group.figure("deadLetters") + group.figure("dropped")).isZero();
        });
        assertThat(site.customer().admin().get("/admin/pipeline").items())
                .allMatch(stage -> stage.required("deadLetters").intValue() == 0);
    }

    private int stopPushing() {
        // Two ahead, so that a push that is under way, or failed after it was stored, is among the accepted.
        stopAt.set(accepted.get() + 2 * PER_PUSH);
        eventually().until(() -> accepted.get() >= stopAt.get());
        return accepted.get();
    }

    private void pushNext() {
        int next = accepted.get();
        if (next < stopAt.get()) {
            var values = new ArrayList<Map<String, Object>>();
            DEVICES.forEach(device -> values.addAll(numbered(device, "n", Math.max(next - 3, 0), next + PER_PUSH)));
            Collections.shuffle(values, random);
            if (site.api().post("/values", values).status() == 202) {
                accepted.addAndGet(PER_PUSH);
            }
        }
    }

    private void consume(ConsumerGroup group, Set<String> seen) {
        Response reply = site.api().post(group.path() + "/pull", Map.of("consumer", "c", "wait", "1s"));
        if (reply.status() == 200) {
            Collection<JsonNode> deliveries =
                    reply.json().required("deliveries").values();
            ConsumerGroup.valuesOf(deliveries)
                    .forEach(value -> seen.add(value.required("device").asString() + " " + value.required("value")));
            site.api()
                    .post(
                            group.path() + "/ack",
                            Map.of(
                                    "ids",
                                    deliveries.stream()
                                            .map(delivery -> delivery.required("id"))
                                            .toList()));
        }
    }

    private void repeat(Runnable step) {
        tasks.add(threads.scheduleWithFixedDelay(step, 0, 100, TimeUnit.MILLISECONDS));
    }

    @Override
    public void close() {
        boolean allAlive = tasks.stream().noneMatch(Future::isDone);
        threads.shutdownNow();
        assertThat(allAlive).as("the pusher and the consumers ran to the end").isTrue();
    }
}
