package dev.sluice.bulk.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.TestRedis;
import dev.sluice.bulk.item.Job;
import dev.sluice.core.redis.KeyPrefix;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;

class JobQueueTest {

    private static final ScoreRange FIRST = new ScoreRange("a {b}/c", ScoreRange.FEEDS - 2);
    private static final ScoreRange SECOND = new ScoreRange("a {b}/c", ScoreRange.FEEDS - 1);

    private final KeyPrefix stage = TestRedis.newStage();
    private final PartitionRedis redis = new PartitionRedis(
            TestRedis.REDIS, stage, new Binder(List.of()).bindOrCreate("sluice.bulk", BulkSettings.class));
    private final JobQueue queue = opened(5);

    @Test
    void groupsOfOneResourceAreClaimedApartAndInOrder() {
        queue.addReady(Map.of(FIRST, List.of(job(9_999_999, 0), job(7, 0), job(8, 0))));
        queue.addReady(Map.of(SECOND, List.of(job(0, 0), job(1, 0))));

        List<Job> claimed =
                queue.claim(List.of(new JobQueue.Claim(SECOND, 1, true), new JobQueue.Claim(FIRST, 3, false)));

        assertThat(claimed).containsExactly(job(1, 0), job(7, 0), job(8, 0), job(9_999_999, 0));
    }

    @Test
    void aLargeBatchFitsThroughLua() {
        List<Job> jobs =
                IntStream.range(0, 10_000).mapToObj(index -> job(index, 0)).toList();
        queue.addReady(Map.of(FIRST, jobs));

        assertThat(queue.claim(List.of(new JobQueue.Claim(FIRST, 10_000, false))))
                .isEqualTo(jobs);
    }

    @Test
    void retriesBecomeReadyWhenDueAndGoFirst() {
        long now = 1_900_000_000_000L;
        queue.addReady(Map.of(FIRST, List.of(job(5, 0))));
        queue.addDelayed(FIRST, List.of(job(1, now), job(2, now + 1)));

        assertThat(queue.promote(FIRST, now)).isEqualTo(new JobQueue.Promotion(1, now + 1));
        assertThat(queue.claim(List.of(new JobQueue.Claim(FIRST, 2, false)))).containsExactly(job(1, 0), job(5, 0));
        assertThat(queue.promote(FIRST, now + 1)).isEqualTo(new JobQueue.Promotion(1, Long.MAX_VALUE));
    }

    @Test
    void aLaterOwnerEmptiesTheQueuesAndShutsOutTheEarlierOne() {
        queue.addReady(Map.of(FIRST, List.of(job(1, 0))));
        queue.addDelayed(FIRST, List.of(job(2, 99)));

        opened(6);

        assertThat(keys()).containsExactly(redis.keys(3).state());
        assertThatThrownBy(() -> queue.addReady(Map.of(FIRST, List.of(job(3, 0)))))
                .isInstanceOf(QueueLostException.class);
        assertThatThrownBy(queue::open).isInstanceOf(QueueLostException.class);
    }

    @Test
    void aRedisThatWentBackInTimeIsNoticed() {
        Map<Object, Object> earlier =
                TestRedis.REDIS.opsForHash().entries(redis.keys(3).state());
        queue.addReady(Map.of(FIRST, List.of(job(1, 0))));
        TestRedis.REDIS.opsForHash().putAll(redis.keys(3).state(), earlier);

        assertThatThrownBy(() -> queue.drop(SECOND)).isInstanceOf(QueueLostException.class);
    }

    @Test
    void anEvictedQueueIsNoticed() {
        queue.addReady(Map.of(FIRST, List.of(job(1, 0))));
        TestRedis.REDIS.delete(redis.keys(3).ready(FIRST.resourceKey()));

        assertThatThrownBy(() -> queue.claim(List.of(new JobQueue.Claim(FIRST, 1, false))))
                .isInstanceOf(QueueLostException.class);
    }

    @Test
    void reportsCarryCommandsAndLeaveACheckpointAllInOneClusterSlot() {
        PartitionBoard board = new PartitionBoard(redis);
        PartitionLoad load = new PartitionLoad(1, 32, 2, 3, 4, 5, 6);
        queue.addReady(Map.of(FIRST, List.of(job(1, 0))));
        queue.addDelayed(FIRST, List.of(job(2, 99)));
        board.send(3, new Resize(9, 64));

        assertThat(queue.report(load, true)).containsExactly(new Resize(9, 64));
        assertThat(queue.report(load, false)).isEmpty();
        assertThat(board.load(3)).contains(load);
        assertThat(board.samples(3)).containsExactly(load);
        assertThat(keys()).hasSize(6).allMatch(key -> SlotHash.getSlot(key) == SlotHash.getSlot("partition_3"));
        assertThat(opened(6).checkpointedWorkers()).contains(32);
    }

    private JobQueue opened(long epoch) {
        JobQueue opened = new JobQueue(redis, 3, epoch);
        opened.open();
        return opened;
    }

    private Set<String> keys() {
        return TestRedis.REDIS.keys(stage.key("*"));
    }

    private static Job job(int index, long dueAt) {
        return new Job(index, index, 2, dueAt, 17, List.of(new Job.Entry(index, "{\"text\":\"a é\u2028😀\"}")));
    }
}
