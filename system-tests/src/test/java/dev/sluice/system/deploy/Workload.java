package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.loop.Loop;
import dev.sluice.system.CountingMeter;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Events;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Response;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Keeps both halves busy, as clients that retry would, and then checks that nothing was lost. */
final class Workload implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int DEVICES = 8;
    private static final int ITEMS_PER_GROUP = 100;
    private static final int MOST_ROUNDS = 6000;
    private static final String POLLED = "/subscriptions/polled/groups/checker";
    private static final String GROUP = "/subscriptions/all/groups/checker";

    private final HttpTarget target = new HttpTarget(call -> {
        Thread.sleep(20);
        return Answer.of(200);
    });
    private final Customer customer;
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(60);
    private final List<String> groups = new CopyOnWriteArrayList<>();
    private final Set<String> consumed = new HashSet<>();
    private final CountingMeter meter = new CountingMeter();
    private final AtomicInteger rounds = new AtomicInteger();
    private final Loop traffic = Loop.every("workload", Duration.ofMillis(100), this::round);

    Workload(Api admin) throws IOException {
        customer = Customer.create(admin);
        admin.put("/admin/actions/work", Map.of("type", "http", "url", target.url(), "tenants", List.of("*")))
                .ok();
        admin.put("/admin/resources/work", Map.of("ratePerSecond", 2000)).ok();
        IntStream.range(0, DEVICES)
                .forEach(device -> customer.api()
                        .put("/devices/d" + device, Map.of("protocol", "push"))
                        .ok());
        List<Map<String, String>> points = List.of(Map.of("device", "d*", "point", "n"));
        customer.api()
                .put("/subscriptions/all", Map.of("points", points, "deliveryReliability", "both"))
                .ok();
        customer.api()
                .put(GROUP, Map.of("startFrom", "earliest", "ackTimeout", "5s"))
                .ok();
        customer.api()
                .put("/alarm-rules/any", Map.of("points", points, "condition", "above", "threshold", 2))
                .ok();
    }

    /** Adds a device that is polled, and whose every reading must also arrive. */
    Workload withPolling() {
        customer.api()
                .put(
                        "/subscriptions/polled",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "meter", "point", "*")),
                                "deliveryReliability",
                                "durable"))
                .ok();
        customer.api()
                .put(POLLED, Map.of("startFrom", "earliest", "ackTimeout", "5s"))
                .ok();
        meter.register(customer, "meter");
        await().atMost(PATIENCE).until(() -> meter.reads() > 0);
        return this;
    }

    /** Waits until a push made from now on is in history and at the consumer, and a group made from now on has run. */
    void assertResumesWithin(Duration limit) {
        int round = (rounds.get() / 10 + 2) * 10;
        traffic.start();
        await().atMost(limit).ignoreExceptions().untilAsserted(() -> {
            consume(GROUP, consumed);
            assertThat(consumed)
                    .containsAll(IntStream.range(0, DEVICES)
                            .mapToObj(device -> "\"d" + device + "\" " + round)
                            .toList());
            assertThat(customer.api().all("/values/history?device=d0&point=n"))
                    .anyMatch(value -> value.get("value").asInt() == round);
            assertThat(customer.api()
                            .get("/task-groups/" + groups.get(round / 10))
                            .json()
                            .get("status")
                            .asString())
                    .isEqualTo("completed");
        });
    }

    Customer customer() {
        return customer;
    }

    /** Starts or resumes the traffic, and returns once more of it has been accepted. */
    Workload flow() {
        int goal = rounds.get() + 20;
        traffic.start();
        await().atMost(PATIENCE).until(() -> rounds.get() >= goal);
        return this;
    }

    void hold() {
        traffic.stop();
    }

    /** Returns how many items reached the target more than once. */
    int assertNothingLost() {
        hold();
        // A last round finishes one that a fault cut short, and shows that the live channel is back.
        try (Events live = await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> customer.api().events("/subscriptions/all/live"), Objects::nonNull)) {
            live.awaitEvent(snapshot -> true);
            await().atMost(PATIENCE).ignoreExceptions().untilAsserted(this::round);
            live.awaitEvent(values ->
                    values.valueStream().anyMatch(value -> value.get("value").asInt() == rounds.get() - 1));
        }
        List<Integer> numbers = IntStream.range(0, rounds.get()).boxed().toList();
        int reads = meter.reads();
        Set<String> polled = new HashSet<>();
        await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> {
            consume(GROUP, consumed);
            if (reads > 0) {
                consume(POLLED, polled);
                assertThat(polled)
                        .containsAll(IntStream.rangeClosed(1, reads)
                                .mapToObj(n -> "\"meter\" " + n)
                                .toList());
                assertThat(customer.api().all("/values/history?device=meter&point=reads"))
                        .map(value -> value.get("value").asInt(0))
                        .containsAll(IntStream.rangeClosed(1, reads).boxed().toList());
            }
            assertThat(consumed.size()).isEqualTo(numbers.size() * DEVICES);
            for (int device = 0; device < DEVICES; device++) {
                assertThat(customer.api().all("/values/history?device=d" + device + "&point=n"))
                        .map(value -> value.get("value").asInt())
                        .isEqualTo(numbers);
            }
            assertThat(customer.api().all("/alarms")).hasSize(DEVICES);
            assertThat(customer.api().all("/task-groups")).hasSameSizeAs(groups).allSatisfy(group -> {
                assertThat(group.get("status").asString()).isEqualTo("completed");
                assertThat(group.get("succeeded").asInt()).isEqualTo(ITEMS_PER_GROUP);
            });
        });
        assertThat(target.calls().stream().map(HttpTarget.Call::id).distinct().count())
                .isEqualTo((long) groups.size() * ITEMS_PER_GROUP);
        return target.calls().size() - groups.size() * ITEMS_PER_GROUP;
    }

    /** Both requests are idempotent, so a round that fails is simply run again. */
    private void round() {
        int n = rounds.get();
        assertThat(n).isLessThan(MOST_ROUNDS);
        Response pushed = customer.api()
                .post(
                        "/values",
                        IntStream.range(0, DEVICES)
                                .mapToObj(device -> Map.of(
                                        "device",
                                        "d" + device,
                                        "point",
                                        "n",
                                        "value",
                                        n,
                                        "at",
                                        start.plusMillis(n).toString()))
                                .toList());
        requireAccepted(pushed);
        if (n % 10 == 0) {
            Response submitted = customer.api()
                    .withHeader("Idempotency-Key", "round-" + n)
                    .post("/task-groups?action=work", Collections.nCopies(ITEMS_PER_GROUP, Map.of("round", n)));
            groups.add(requireAccepted(submitted).json().get("id").asString());
        }
        rounds.incrementAndGet();
    }

    private static Response requireAccepted(Response reply) {
        if (reply.status() != 202) {
            throw new IllegalStateException(reply.body());
        }
        return reply;
    }

    private void consume(String group, Set<String> consumed) {
        JsonNode deliveries = customer.api()
                .post(group + "/pull", Map.of("consumer", "test", "max", 1000))
                .ok()
                .json()
                .get("deliveries");
        deliveries.forEach(delivery ->
                delivery.get("values").forEach(value -> consumed.add(value.get("device") + " " + value.get("value"))));
        if (!deliveries.isEmpty()) {
            customer.api()
                    .post(group + "/ack", Map.of("ids", deliveries.findValuesAsString("id")))
                    .ok();
        }
    }

    @Override
    public void close() throws IOException {
        traffic.stop();
        meter.close();
        target.close();
    }
}
