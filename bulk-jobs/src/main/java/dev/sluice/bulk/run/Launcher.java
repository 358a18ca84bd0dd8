package dev.sluice.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.dispatch.PartitionConsumer;
import dev.sluice.bulk.group.GroupStatus;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Keeps the groups that run on one owned partition in line with what their rows say. */
final class Launcher {

    private static final Logger log = LoggerFactory.getLogger(Launcher.class);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);
    private static final Duration WIND_UP = Duration.ofSeconds(4);

    private final int partition;
    private final Lease lease;
    private final PartitionConsumer consumer;
    private final GroupJobs jobs;
    private final Backlog backlog;
    private final Supplier<Map<String, Action>> actions;
    private final Loop loop;
    private final ExecutorService threads;
    private final Map<Long, Run> runs = new ConcurrentHashMap<>();
    private boolean recovered;

    Launcher(
            Lease lease,
            PartitionConsumer consumer,
            GroupJobs jobs,
            Backlog backlog,
            Supplier<Map<String, Action>> actions) {
        this.partition = Integer.parseInt(lease.key());
        this.lease = lease;
        this.consumer = consumer;
        this.jobs = jobs;
        this.backlog = backlog;
        this.actions = actions;
        this.loop = new Loop("partition-" + partition + "-launcher", this::look);
        this.threads = Executors.newCachedThreadPool(Threads.named("partition-" + partition + "-group"));
    }

    void start() {
        loop.start();
    }

    void wake() {
        loop.wake();
    }

    /** Lets calls in flight finish and commit, for as long as the lease holds and {@code drain} allows. */
    void stop(Duration drain) throws InterruptedException {
        loop.stop();
        runs.values().forEach(run -> run.want(false));
        threads.shutdown();
        long deadline = SteadyClock.millis() + drain.toMillis();
        while (!lease.isLost() && !threads.awaitTermination(100, TimeUnit.MILLISECONDS)) {
            if (SteadyClock.millis() > deadline) {
                log.warn("Handing over partition {} with calls in flight; its next owner will repeat them", partition);
                break;
            }
        }
        consumer.stop();
        threads.awaitTermination(WIND_UP.toMillis(), TimeUnit.MILLISECONDS);
    }

    private Duration look() {
        if (!lease.isCurrent()) {
            return LOOK_EVERY.dividedBy(4);
        }
        if (!recovered) {
            jobs.ledger().recover(lease);
            recovered = true;
        }
        List<Backlog.Entry> entries = backlog.of(partition);
        if (entries.isEmpty() && runs.isEmpty()) {
            return LOOK_EVERY;
        }
        Map<String, Action> known = actions.get();
        steer(known);
        launch(entries, known);
        for (Backlog.Entry entry : entries) {
            long key = entry.candidate().key();
            if (entry.status() == GroupStatus.CANCELLED) {
                jobs.ledger().fenced(lease, () -> jobs.closing().close(key));
            } else if (entry.status() == GroupStatus.PAUSED) {
                jobs.ledger().fenced(lease, () -> jobs.closing().settlePaused(key));
            }
        }
        if (entries.stream().anyMatch(entry -> entry.status() == GroupStatus.SCHEDULED)) {
            backlog.queueThoseDue(partition);
            return Duration.ZERO;
        }
        return LOOK_EVERY;
    }

    /** A group whose action has moved to another resource stops too, and starts again in that resource's queue. */
    private void steer(Map<String, Action> known) {
        Map<Long, Run> current = Map.copyOf(runs);
        if (current.isEmpty()) {
            return;
        }
        for (TaskGroup group : jobs.groups().byKeys(current.keySet())) {
            Run run = requireNonNull(current.get(group.key()));
            String resourceKey = known.getOrDefault(group.action(), run.action).resourceKey();
            run.want(group.status().isRunnable() && resourceKey.equals(run.action.resourceKey()));
        }
    }

    /** A group whose action type this node lacks stays queued. */
    private void launch(List<Backlog.Entry> entries, Map<String, Action> known) {
        List<Admission.Candidate> waiting = entries.stream()
                .filter(entry -> entry.status().isRunnable())
                .map(Backlog.Entry::candidate)
                .filter(group -> !runs.containsKey(group.key())
                        && known.containsKey(group.kind().action()))
                .toList();
        List<Admission.Running> running = runs.values().stream()
                .map(run -> new Admission.Running(run.group, run.idle || !run.wanted))
                .toList();
        for (Admission.Candidate group : Admission.choose(waiting, running)) {
            Run run = new Run(group, requireNonNull(known.get(group.kind().action())), lease, consumer);
            runs.put(group.key(), run);
            threads.execute(() -> execute(run));
        }
    }

    private void execute(Run run) {
        try {
            jobs.execute(run);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            MDC.clear();
            runs.remove(run.group.key());
            loop.wake();
        }
    }
}
