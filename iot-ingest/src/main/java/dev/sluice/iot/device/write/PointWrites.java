package dev.sluice.iot.device.write;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.retention.DeletionLog;
import dev.sluice.core.retention.RetentionClock;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/** Hands writes to the pollers, and tells when they have ended. No thread waits for a device here. */
@Service
public class PointWrites {

    private static final Duration WHILE_WAITING = Duration.ofMillis(50);
    private static final Duration PURGE_EVERY = Duration.ofHours(1);

    private static final Duration KEPT = Duration.ofDays(7);

    private final WriteIntake intake;
    private final WriteLog log;
    private final Map<Long, CompletableFuture<WriteOutcome>> awaited = new ConcurrentHashMap<>();
    private final Loop watch = new Loop("write-watch", this::collect);

    PointWrites(WriteIntake intake, WriteLog log) {
        this.intake = intake;
        this.log = log;
    }

    /**
     * Submits items of a group, by their index in it, and answers in that order. An item that comes again is not
     * written twice once it has succeeded, and keeps its first place in the order of writes.
     */
    public CompletableFuture<List<WriteOutcome>> submit(WriteGroup group, SortedMap<Integer, WriteRequest> byIndex) {
        List<CompletableFuture<WriteOutcome>> outcomes =
                intake.take(group, byIndex).stream().map(this::outcomeOf).toList();
        watch.wake();
        return CompletableFuture.allOf(outcomes.toArray(CompletableFuture[]::new))
                .thenApply(
                        done -> outcomes.stream().map(CompletableFuture::join).toList());
    }

    /** A page of a held group's writes that were sent, by index. Those that nobody saw to their end count as failed. */
    public SortedMap<Integer, WriteOutcome> sent(UUID group, int fromIndex) {
        return log.sent(group, fromIndex);
    }

    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop writeWatch() {
        return watch;
    }

    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop writePurge(RetentionClock retention, DeletionLog deletions) {
        return Loop.every(
                "write-purge",
                PURGE_EVERY,
                () -> deletions.add("records of point writes", log.purgeBefore(retention.keptFrom(KEPT))));
    }

    private CompletableFuture<WriteOutcome> outcomeOf(WriteIntake.Receipt receipt) {
        return receipt instanceof WriteIntake.Stored stored
                ? awaited.computeIfAbsent(stored.id(), id -> new CompletableFuture<>())
                : CompletableFuture.completedFuture(((WriteIntake.Refused) receipt).outcome());
    }

    private Duration collect() {
        if (awaited.isEmpty()) {
            return PURGE_EVERY;
        }
        log.endOverdue();
        log.outcomesOf(Set.copyOf(awaited.keySet()))
                .forEach((id, outcome) -> requireNonNull(awaited.remove(id)).complete(outcome));
        return WHILE_WAITING;
    }
}
