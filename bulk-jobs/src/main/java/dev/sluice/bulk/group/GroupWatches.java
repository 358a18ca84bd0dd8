package dev.sluice.bulk.group;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Follows groups for the requests that wait on them, with one query for all. */
@Component
@ConditionalOnRole(Role.API)
public class GroupWatches {

    private static final Duration EVERY = Duration.ofMillis(250);

    /** A group that is being followed until {@code done} completes. */
    private record Watch(
            AtomicReference<TaskGroup> latest, Consumer<TaskGroup> onChange, CompletableFuture<TaskGroup> done) {}

    private final TaskGroups groups;
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final Loop loop = new Loop("task-group-watches", this::look);

    GroupWatches(TaskGroups groups, GroupSignals signals) {
        this.groups = groups;
        signals.onChange(partition -> loop.wake());
    }

    @Bean
    Loop groupWatchLoop() {
        return loop;
    }

    /** Completes with the group when it meets the condition, or as it stands after the timeout. */
    public CompletableFuture<TaskGroup> until(TaskGroup group, Predicate<TaskGroup> condition, Duration timeout) {
        CompletableFuture<TaskGroup> done = new CompletableFuture<>();
        if (condition.test(group) || timeout.isZero()) {
            return CompletableFuture.completedFuture(group);
        }
        AtomicReference<TaskGroup> latest = new AtomicReference<>(group);
        add(new Watch(
                latest,
                changed -> {
                    if (condition.test(changed)) {
                        done.complete(changed);
                    }
                },
                done));
        return done.completeOnTimeout(group, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(ignored -> requireNonNull(latest.get()));
    }

    /** Reports each change until the returned task is run. */
    Runnable follow(TaskGroup group, Consumer<TaskGroup> onChange) {
        CompletableFuture<TaskGroup> done = new CompletableFuture<>();
        add(new Watch(new AtomicReference<>(group), onChange, done));
        return () -> done.complete(group);
    }

    /** A request that waits would otherwise hold up the shutdown. */
    @EventListener(ContextClosedEvent.class)
    void answerAll() {
        watches.forEach(
                watch -> watch.done().complete(requireNonNull(watch.latest().get())));
    }

    private void add(Watch watch) {
        watches.add(watch);
        var unused = watch.done().thenRun(() -> watches.remove(watch));
        loop.wake();
    }

    private Duration look() {
        Map<Long, List<Watch>> byKey = watches.stream()
                .collect(Collectors.groupingBy(
                        watch -> requireNonNull(watch.latest().get()).key()));
        if (byKey.isEmpty()) {
            return Duration.ofMinutes(1);
        }
        for (TaskGroup group : groups.byKeys(byKey.keySet())) {
            for (Watch watch : byKey.getOrDefault(group.key(), List.of())) {
                if (!group.equals(watch.latest().getAndSet(group))) {
                    watch.onChange().accept(group);
                }
            }
        }
        return EVERY;
    }
}
