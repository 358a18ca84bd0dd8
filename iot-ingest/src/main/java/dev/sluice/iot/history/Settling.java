package dev.sluice.iot.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.database.AdvisoryLocks;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.pipeline.ingest.PipelineProgress;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Draws the line between the values that a correction covers and those that arrive after it. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Settling {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final PipelineProgress progress;
    private final Compaction compaction;

    Settling(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            PipelineProgress progress,
            ValueSettings settings,
            MeterRegistry meters) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.progress = progress;
        this.compaction = new Compaction(jdbc, settings, meters);
    }

    /** Puts all values of these points that have been accepted so far in blocks. */
    void settle(long... points) {
        awaitRecorded();
        compaction.settle(points, band -> alone(() -> compaction.compact(band, 0) == 0));
    }

    /** Returns once history has every value that has been accepted so far. */
    public void awaitRecorded() {
        long start = System.nanoTime();
        for (Duration waited = Duration.ZERO;
                !progress.historyHasAllOlderThan(waited);
                waited = Duration.ofNanos(System.nanoTime() - start)) {
            if (waited.compareTo(PATIENCE) > 0) {
                throw Problem.unavailable(
                        "History has yet to take in values that this may concern. Try again when the pipeline has caught up.");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** For a calculated point: takes results out of history that no longer hold, and puts others in. Both are in time order. */
    public void replace(PointId point, List<Sample> outdated, List<Sample> fresh) {
        if (!outdated.isEmpty()) {
            settle(point.value());
        }
        if (!outdated.isEmpty() || !fresh.isEmpty()) {
            alone(() -> {
                compaction.remove(point.value(), SampleColumns.of(outdated));
                compaction.add(point.value(), SampleColumns.of(fresh));
                return point;
            });
        }
    }

    /** In a transaction that holds the compactor's lock. */
    <T> T alone(Supplier<T> work) {
        return requireNonNull(transactions.execute(status -> {
            AdvisoryLocks.waitFor(jdbc, "history_blocks");
            return work.get();
        }));
    }
}
