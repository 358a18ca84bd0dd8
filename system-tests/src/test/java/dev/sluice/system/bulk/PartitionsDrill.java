package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** These change the partitioning, so they have an installation of their own. */
class PartitionsDrill {

    private static Installation sluice;

    private final HttpTarget target = new HttpTarget(Turnstile.taking(20));
    private final Bulk bulk = Bulk.to(sluice.newCustomer(), target.url(), Map.of("timeout", "5m"));

    @BeforeAll
    static void start() {
        Servers servers = Servers.start();
        String secondDatabase = "redis://:" + servers.redis().password() + "@127.0.0.1:"
                + servers.redis().port() + "/1";
        sluice = new Installation(
                servers,
                SluiceNode.serving(servers)
                        .roles("api,worker,coordinator")
                        .setting("sluice.bulk.shrink-after", "1s")
                        .setting("sluice.bulk.redis.1", secondDatabase)
                        .start());
    }

    @AfterAll
    static void stop() {
        sluice.close();
    }

    @BeforeEach
    void onePartitionOfEight() {
        partition(1, 8, 8);
    }

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void smallGroupsOvertakeALargeOneWhoeverOwnsThem() {
        Group large = bulk.submit(100_000);
        large.awaitProgress(50);

        for (Bulk submitter : List.of(bulk.as(sluice.newCustomer()), bulk)) {
            Group small = submitter.submit(10);
            small.awaitAllSucceeded();

            List<Boolean> isSmall = target.calls().stream()
                    .map(call -> call.body().contains(small.id()))
                    .toList();
            assertThat(isSmall.lastIndexOf(true) - isSmall.indexOf(true))
                    .as("calls from its first to its last")
                    .isLessThan(200);
        }
        assertThat(large.count("pending")).isGreaterThan(80_000);
        large.cancel();
    }

    @Test
    void aTenantWithFiftyGroupsGetsTheShareOfATenantWithOne() {
        bulk.limit(Map.of("paused", true));
        List<Group> many = Stream.generate(() -> bulk.submit(1000)).limit(50).toList();
        Group one = bulk.as(sluice.newCustomer()).submit(5000);
        one.await("waitingReason", "resource-paused");
        assertThat(many.get(49).read().get("waitingReason").asString()).isEqualTo("queued");

        assertThat(shareOfFirstCalls(one)).isBetween(0.445, 0.555);
        many.forEach(Group::cancel);
    }

    @Test
    void aHighPriorityGroupGetsFourTurnsToANormalOnes() {
        bulk.limit(Map.of("paused", true));
        Group normal = bulk.submit(5000);
        Group high = bulk.submit(5000, "&priority=high");
        Stream.of(normal, high).forEach(group -> group.await("waitingReason", "resource-paused"));

        assertThat(shareOfFirstCalls(high)).isBetween(0.75, 0.85);
        normal.cancel();
    }

    @Test
    void aHangingTargetGetsTheWholePoolYetDelaysNoOther() {
        Turnstile hanging = new Turnstile();
        target.behave(hanging);
        Group stuck = bulk.submit(100);
        hanging.awaitOpen(8);

        try (HttpTarget healthy = new HttpTarget()) {
            Bulk.to(bulk.customer(), healthy.url(), Map.of()).submit(500).awaitAllSucceeded();
        }

        assertThat(stuck.count("succeeded")).isZero();
        hanging.letAllPass();
        stuck.awaitAllSucceeded();
        assertThat(hanging.peak()).isEqualTo(8);
    }

    @Test
    void thePoolDoublesUnderBacklogAndShrinksAfterwards() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        partition(1, 8, 32);
        Group group = bulk.submit(1000);

        turnstile.awaitOpen(32);
        turnstile.letAllPass();
        group.awaitAllSucceeded();
        Bulk.eventually(() -> workers().equals(List.of(8)));

        assertThat(turnstile.peak()).isEqualTo(32);
        assertThat(decisions().stream().limit(4).map(decision -> decision.get("from") + ">" + decision.get("to")))
                .containsExactly("16>8", "32>16", "16>32", "8>16");
        assertThat(sluice.admin().get("/admin/partitions/0/samples").items())
                .isNotEmpty()
                .allMatch(sample -> sample.get("workers").asInt() >= 8);
    }

    @Test
    void aRateLimitedBacklogGrowsNoPoolAndCostsNoMoreCommandsThanASmallOne() {
        partition(1, 8, 64);
        target.behave(call -> Answer.of(200));
        bulk.limit(Map.of("ratePerSecond", 25));
        List<JsonNode> before = decisions();

        double small = commandsForEachDelivery(500);
        double large = commandsForEachDelivery(200_000);

        assertThat(large).isLessThan(2 * small);
        assertThat(decisions()).isEqualTo(before);
    }

    @Test
    void anOverloadedTargetSeesFewRefusalsAndNoItemFails() {
        partition(2, 64, 64);
        Semaphore capacity = new Semaphore(20);
        target.behave(call -> {
            if (!capacity.tryAcquire()) {
                return Answer.of(503);
            }
            Thread.sleep(40);
            capacity.release();
            return Answer.of(200);
        });

        Stream.generate(() -> bulk.submit(750)).limit(4).toList().forEach(Group::awaitAllSucceeded);

        assertThat(target.calls()).hasSizeBetween(3000, 3333);
    }

    @Test
    void theCountChangesWhileGroupsRunAndAPartitionMayHaveItsOwnRedis() {
        partition(2, 8, 8);
        target.behave(call -> Answer.of(200));
        bulk.limit(Map.of("paused", true));
        List<Group> groups = new ArrayList<>(List.of(bulk.submit(100)));
        while (groups.get(groups.size() - 1).count("partition") != 1) {
            groups.add(bulk.submit(100));
        }
        groups.get(groups.size() - 1).await("waitingReason", "resource-paused");
        assertThat(queuesOfPartitionOne(0)).isEmpty();
        assertThat(queuesOfPartitionOne(1)).containsExactly("/default/queue/{partition_1}/" + bulk.action());

        sluice.admin().put("/admin/partitioning", Map.of("count", 1)).ok();
        assertThat(workers()).hasSize(2);
        bulk.limit(Map.of("paused", false));

        groups.forEach(Group::awaitAllSucceeded);
        assertThat(target.calls()).hasSize(100 * groups.size());
        Bulk.eventually(() -> workers().size() == 1);
    }

    /** Lifts the pause, and cancels the group afterwards. */
    private double shareOfFirstCalls(Group group) {
        bulk.limit(Map.of("paused", false));
        Bulk.eventually(() -> target.calls().size() >= 600);
        group.cancel();
        return target.calls().stream()
                        .limit(600)
                        .filter(call -> call.body().contains(group.id()))
                        .count()
                / 600.0;
    }

    private double commandsForEachDelivery(int backlog) {
        Group group = bulk.submit(backlog);
        group.awaitProgress(5);
        long commands = -redisCommands();
        int deliveries = -target.calls().size();
        group.awaitProgress(60);
        commands += redisCommands();
        deliveries += target.calls().size();
        group.cancel();
        return (double) commands / deliveries;
    }

    private static long redisCommands() {
        return Long.parseLong(sluice.servers()
                .onRedis(redis -> redis.info("stats"))
                .replaceAll("(?s).*total_commands_processed:(\\d+).*", "$1"));
    }

    private static List<String> queuesOfPartitionOne(int database) {
        return sluice.servers().onRedis(redis -> {
            redis.select(database);
            return redis.keys("/default/queue/{partition_1}/*");
        });
    }

    private static void partition(int count, int min, int max) {
        sluice.admin()
                .put("/admin/partitioning", Map.of("count", count, "minWorkers", min, "maxWorkers", max))
                .ok();
        Bulk.eventually(() -> workers().equals(Collections.nCopies(count, min)));
    }

    private static List<Integer> workers() {
        return sluice.admin().get("/admin/partitions").items().stream()
                .map(partition -> partition.get("workers").asInt())
                .toList();
    }

    private static List<JsonNode> decisions() {
        return sluice.admin().get("/admin/scaling-decisions").items();
    }
}
