package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.lease.Leases;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.SluiceNode;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** After each fault every item has one outcome, the group ends unaided, and no execution is left open. */
class BulkFaultsDrill {

    private static final int ITEMS = 3000;

    /** The largest group that stays on its own partition. */
    private static final int SMALL = 1000;

    /** The calls in flight, and what 400 calls a second leave uncommitted on a machine that stalls. */
    private static final int IN_FLIGHT_OR_UNCOMMITTED = 400;

    private static Cluster cluster;

    private final HttpTarget target = new HttpTarget(Turnstile.taking(80));
    private Bulk bulk;

    @BeforeAll
    static void start() {
        cluster = new Cluster();
        cluster.mend(true);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void mend() {
        cluster.mend(false);
        bulk = Bulk.to(Customer.create(cluster.api.admin()), target.url(), Map.of("timeout", "5m"));
    }

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void aKilledWorkersGroupsGoOnElsewhere() {
        Group group = running();

        cluster.ownerOf(group).kill();

        assertWhole(group, IN_FLIGHT_OR_UNCOMMITTED);
        assertThat(statuses(group.slices())).contains("FAILED");
    }

    @Test
    void aRecordsItemsKeepTheirOrderThroughAKillAndALossOfRedis() {
        OrderedTarget records = new OrderedTarget();
        target.behave(call -> {
            Thread.sleep(10);
            return records.answer(call);
        });
        bulk.register(target.url(), Map.of("orderBy", "record")).ok();
        bulk.limit(Map.of("ratePerSecond", 100));
        Group group = bulk.send(OrderedTarget.items(700));
        group.awaitProgress(200);
        cluster.servers.onRedis(redis -> redis.flushall());
        group.awaitProgress(200);
        cluster.ownerOf(group).kill();

        assertThat(group.count("pending")).isPositive();
        bulk.limit(Map.of());
        group.awaitAllSucceeded();
        assertThat(records.outOfTurn).isEmpty();
    }

    @Test
    void eachFiringOfAScheduleMakesOneGroupAlthoughTwoWorkersTryAndOneIsKilled() {
        target.behave(call -> HttpTarget.Answer.of(200));
        for (int n = 0; n < 60; n++) {
            bulk.api()
                    .put(
                            "/schedules/s" + n,
                            Map.of(
                                    "action",
                                    bulk.action(),
                                    "cron",
                                    "0 0 29 2 *",
                                    "timeZone",
                                    "UTC",
                                    "items",
                                    List.of(Map.of("n", n))))
                    .ok();
        }
        cluster.servers.jdbc().sql("UPDATE schedules SET next_at = now()").update();
        Bulk.eventually(() -> !bulk.api().all("/task-groups").isEmpty());
        cluster.workers.get(0).kill();

        Bulk.eventually(() -> bulk.api().all("/task-groups?status=completed").size() >= 60);
        assertThat(bulk.api().all("/schedules"))
                .allMatch(schedule -> schedule.get("runs").size() == 1);
        assertThat(bulk.api().all("/task-groups"))
                .map(group -> group.get("name").asString())
                .hasSize(60)
                .doesNotHaveDuplicates();
    }

    @Test
    void aKilledWorkersSmallGroupStartsANewExecution() {
        target.behave(Turnstile.taking(50));
        Group group = bulk.submit(SMALL);
        group.awaitProgress(200);

        cluster.ownerOf(group).kill();

        assertWhole(group, IN_FLIGHT_OR_UNCOMMITTED);
        assertThat(group.settledExecutions()).containsExactly("FAILED", "COMPLETED");
    }

    @Test
    void aKilledCoordinatorIsReplacedAndPoolsKeepTheirSize() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        cluster.api.admin().put("/admin/partitioning", Map.of("maxWorkers", 32)).ok();
        Bulk.eventually(() -> cluster.leader().isPresent());
        SluiceNode leader = cluster.leader().orElseThrow();
        Group group = submitTo(leader);
        turnstile.awaitOpen(32);
        Bulk.eventually(() -> cluster.partitionOf(group).get("workers").asInt() == 32);
        JsonNode latestDecision = decisions().get(0);

        leader.kill();
        turnstile.awaitOpen(32 + 32);
        assertThat(decisions().get(0)).as("the size came from the checkpoint").isEqualTo(latestDecision);
        cluster.api.admin().put("/admin/partitioning", Map.of("maxWorkers", 64)).ok();
        turnstile.awaitOpen(32 + 64);
        turnstile.letAllPass();

        assertWhole(group, 32);
    }

    @Test
    void aWorkerFrozenPastItsLeaseChangesNothingWhenItThaws() {
        Group group = running();
        SluiceNode frozen = cluster.ownerOf(group);

        frozen.freeze();
        try {
            Bulk.eventually(() -> statuses(group.slices()).contains("FAILED"));
        } finally {
            frozen.thaw();
        }

        cluster.mend(false);
        assertWhole(group, IN_FLIGHT_OR_UNCOMMITTED);
    }

    @Test
    void aCallThatLastsThreeLeasesIsDeliveredOnce() {
        target.behave(Turnstile.taking((int) Leases.TERM.multipliedBy(3).toMillis()));

        bulk.submit(1).awaitAllSucceeded();

        assertThat(target.calls()).hasSize(1);
    }

    @Test
    void flushingAndRestartingRedisRepeatsNothing() {
        target.behave(call -> call.body().contains("\"attempt\":1,\"index\":7,")
                ? HttpTarget.Answer.of(500)
                : Turnstile.taking(80).answer(call));
        Group group = running();

        for (int flush = 0; flush < 3; flush++) {
            cluster.servers.onRedis(RedisCommands::flushall);
            group.awaitProgress(100);
        }
        cluster.servers.redis().crash();
        cluster.servers.redis().start();

        assertWhole(group, 1);
        assertThat(group.results("").get(7).get("attempts").asInt()).isEqualTo(2);
    }

    @Test
    void stoppingPostgresForFortySecondsRepeatsNothing() throws InterruptedException {
        Group group = running();

        cluster.servers.postgres().stop();
        Thread.sleep(Duration.ofSeconds(40).toMillis());
        cluster.servers.postgres().start();

        Bulk.eventually(() -> group.api().get(group.path()).status() == 200);
        assertWhole(group, 0);
    }

    @Test
    void sigtermDrainsAndAReturningWorkerTakesItsShareWithNoRepeats() {
        bulk.limit(Map.of("ratePerSecond", 40));
        target.behave(Turnstile.taking(150));
        Group group = bulk.submit(ITEMS);
        group.awaitProgress(10);

        cluster.ownerOf(group).terminate();
        group.awaitProgress(10);
        cluster.mend(false);
        target.behave(Turnstile.taking(1));
        bulk.limit(Map.of());

        assertWhole(group, 0);
        assertThat(statuses(group.slices())).contains("STOPPED").doesNotContain("FAILED");
    }

    @Test
    void limitsHoldAcrossNodes() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        bulk.limit(Map.of("maxConcurrency", 5, "ratePerSecond", 50));
        List<Group> groups = cluster.workers.stream().map(this::submitTo).toList();
        groups.forEach(group -> group.await("waitingReason", "concurrency-limit"));
        turnstile.awaitOpen(5);

        long start = System.nanoTime();
        turnstile.letAllPass();
        groups.forEach(group -> group.awaitProgress(100));

        assertThat(turnstile.peak()).isEqualTo(5);
        groups.forEach(Group::cancel);
        assertThat(target.calls().size()).isLessThan((int) (60 + 50 * (System.nanoTime() - start) / 1e9));
    }

    @Test
    void aHundredSubmissionsAndAHundredPausesAtOnceLeaveNothingOpen() throws InterruptedException, ExecutionException {
        bulk.limit(Map.of("ratePerSecond", 10));
        Group toggled = bulk.submit(ITEMS);
        List<Group> crowd = new ArrayList<>();
        ExecutorService clients = Executors.newFixedThreadPool(100);
        try (HttpTarget busy = new HttpTarget()) {
            Bulk others = Bulk.to(bulk.customer(), busy.url(), Map.of());
            List<Future<Group>> submissions = Stream.generate(() -> clients.submit(() -> others.submit(100)))
                    .limit(100)
                    .toList();
            for (int cycle = 0; cycle < 100; cycle++) {
                toggled.control("pause");
                toggled.control("resume");
            }
            for (Future<Group> submission : submissions) {
                crowd.add(submission.get());
            }
            crowd.forEach(Group::awaitAllSucceeded);
            assertThat(busy.calls()).hasSize(100 * 100);
        } finally {
            clients.shutdownNow();
        }
        target.behave(Turnstile.taking(1));
        bulk.limit(Map.of());

        assertWhole(toggled, 0);
        crowd.forEach(group -> assertThat(group.settledExecutions()).containsExactly("COMPLETED"));
    }

    private Group running() {
        Group group = bulk.submit(ITEMS);
        group.awaitProgress(200);
        // The faults strike the owner of its own partition, which need not be the first to take a slice.
        String ownSlices = "SELECT count(*) FROM task_slices s JOIN task_groups g ON g.key = s.group_key"
                + " WHERE s.partition = g.partition AND g.id = '" + group.id() + "'";
        Bulk.eventually(() -> cluster.servers.figure(ownSlices) > 0);
        return group;
    }

    /** Partitions are chosen by hash, so this tries until a group lands on the node. */
    private Group submitTo(SluiceNode worker) {
        while (true) {
            Group group = bulk.submit(SMALL, "&startAt=2999-01-01T00:00:00Z");
            if (cluster.ownerOf(group).equals(worker)) {
                cluster.servers
                        .jdbc()
                        .sql("UPDATE task_groups SET start_at = now() WHERE id = ?::uuid")
                        .param(group.id())
                        .update();
                return group;
            }
            group.cancel();
        }
    }

    private static List<JsonNode> decisions() {
        return cluster.api.admin().get("/admin/scaling-decisions").items();
    }

    private static List<String> statuses(List<JsonNode> steps) {
        return steps.stream().map(step -> step.get("status").asString()).toList();
    }

    private void assertWhole(Group group, int repeatsAllowed) {
        group.awaitAllSucceeded();
        int items = group.count("total");
        assertThat(group.results("?status=succeeded")).hasSize(items);
        assertThat(target.calls().stream().map(HttpTarget.Call::id).distinct().count())
                .isEqualTo(items);
        assertThat(target.calls().size() - items).as("repeats").isLessThanOrEqualTo(repeatsAllowed);
        assertThat(group.settledExecutions()).endsWith("COMPLETED");
        group.assertExecutionsAddUp();
    }
}
