package dev.sluice.bulk.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.partition.Partitioning;
import dev.sluice.bulk.queue.PartitionLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Runs the policy against a simulated partition that reports twice a second and obeys one report late. */
class ScalingPolicyTest {

    private static final class Simulation {
        final ScalingPolicy policy = new ScalingPolicy(new Partitioning(1, 8, 64), Duration.ofSeconds(30));
        final List<Integer> sizes = new ArrayList<>(List.of(8));
        ScalingPolicy.Trend trend = ScalingPolicy.Trend.NONE;
        int workers = 8;
        int commanded = 8;
        long now;
        double backlog;

        /** {@code limit} is in jobs a second. */
        void tick(double jobSeconds, double limit) {
            double capacity = workers / jobSeconds;
            double done = Math.min(backlog, Math.min(capacity, limit) / 2);
            int busy = backlog > done && limit >= capacity
                    ? workers
                    : (int) Math.min(workers, Math.ceil(2 * done * jobSeconds));
            backlog -= done;
            now += 500;
            PartitionLoad load = new PartitionLoad(now, workers, busy, 0, 0, 0, limit < capacity ? 0 : (long) backlog);
            trend = policy.observe(trend, load);
            if (commanded != workers) {
                workers = commanded;
                sizes.add(workers);
            } else {
                policy.decide(trend, load).ifPresent(decision -> commanded = decision.workers());
            }
        }

        void run(int seconds, double arrivalsPerSecond, double jobSeconds, double limit) {
            for (int i = 0; i < 2 * seconds; i++) {
                backlog += arrivalsPerSecond / 2;
                tick(jobSeconds, limit);
            }
        }
    }

    private static final double NO_LIMIT = Double.MAX_VALUE;

    @Test
    void aHundredThousandSlowItemsFinishNearTheFloorAndThePoolThenDecays() {
        Simulation partition = new Simulation();
        partition.backlog = 100_000;

        partition.run(192, 0, 0.12, NO_LIMIT);
        assertThat(partition.backlog).isZero();
        partition.run(20, 0, 0.12, NO_LIMIT);
        assertThat(partition.workers).as("still warm").isEqualTo(64);
        partition.run(100, 0, 0.12, NO_LIMIT);

        assertThat(partition.sizes).containsExactly(8, 16, 32, 64, 32, 16, 8);
    }

    @Test
    void aPoolGrowsOnlyAsFarAsARateLimitCanUse() {
        Simulation partition = new Simulation();
        partition.backlog = 1_000_000;

        partition.run(600, 0, 0.1, 100);

        assertThat(partition.sizes).containsExactly(8, 16);
    }

    @Test
    void oneBreachIsNotEnough() {
        Simulation partition = new Simulation();
        for (int burst = 0; burst < 20; burst++) {
            partition.backlog = 78;
            partition.run(5, 0, 0.1, NO_LIMIT);
        }

        assertThat(partition.sizes).containsExactly(8);
    }

    @Property(tries = 100, seed = "4")
    void underSteadyLoadThePoolSettles(
            @ForAll @IntRange(min = 1, max = 700) int perSecond,
            @ForAll @IntRange(min = 5, max = 400) int jobMillis,
            @ForAll @IntRange(max = 5000) int backlog) {
        Simulation partition = new Simulation();
        partition.backlog = backlog;

        partition.run(3600, perSecond, jobMillis / 1000.0, NO_LIMIT);

        int peak = partition.sizes.indexOf(Collections.max(partition.sizes));
        assertThat(partition.sizes.subList(0, peak + 1)).isSorted();
        assertThat(partition.sizes.subList(peak, partition.sizes.size()))
                .isSortedAccordingTo(Comparator.reverseOrder());
    }
}
