package dev.sluice.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.Window;
import dev.sluice.bulk.lifecycle.SliceStarts;
import dev.sluice.bulk.lifecycle.StoppedGroups;
import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Keeps the groups that a partition runs in line with what their rows say. */
@Component
@ConditionalOnRole(Role.WORKER)
class GroupLauncher {

    private final DueGroups backlog;
    private final Actions actions;
    private final Resources resources;
    private final SliceStarts starts;
    private final Spreading spreading;
    private final StoppedGroups stopped;

    GroupLauncher(
            DueGroups backlog,
            Actions actions,
            Resources resources,
            SliceStarts starts,
            Spreading spreading,
            StoppedGroups stopped) {
        this.backlog = backlog;
        this.actions = actions;
        this.resources = resources;
        this.starts = starts;
        this.spreading = spreading;
        this.stopped = stopped;
    }

    void look(RunningGroups running) {
        List<DueGroups.Entry> entries = backlog.look(running.partition, running.keys());
        if (entries.isEmpty() && running.all().isEmpty()) {
            return;
        }
        // A limit that was set just before a group was submitted must hold from the group's first call.
        resources.fresh();
        Map<String, Action> known = actions.fresh().stream().collect(Collectors.toMap(Action::name, action -> action));
        Instant now = InstallationTime.now();
        Map<Long, DueGroups.Entry> runnable = new LinkedHashMap<>();
        entries.stream()
                .filter(entry -> entry.status().isRunnable())
                .forEach(entry -> runnable.put(entry.candidate().key(), entry));
        followWindows(runnable.values(), now);
        runnable.values().removeIf(entry -> !entry.isInWindowAt(now) || entry.awaitsWindow());
        running.all().forEach(run -> steer(running, run, runnable.get(run.group.key()), known));
        stopped.settle(keysOf(entries, Set.of(TaskGroupStatus.PAUSED, TaskGroupStatus.CANCELLED)));
        starts.queueDue(keysOf(entries, Set.of(TaskGroupStatus.SCHEDULED)));
        if (running.dispatcher.hasQueues()) {
            launch(running, runnable.values(), known);
        }
    }

    /** A group that has come under other limits or another priority stops too, and starts again under them. One that must stop has no entry. */
    private void steer(
            RunningGroups running, GroupRun run, DueGroups.@Nullable Entry entry, Map<String, Action> known) {
        LimitScope scope = scopeOf(run.group, known.getOrDefault(run.group.action(), run.action));
        run.feed
                .status()
                .want(entry != null
                        && entry.candidate().weight() == run.group.priority().weight()
                        && scope.equals(run.feed.scope()));
        if (entry != null && run.hasGrownTo(entry.total())) {
            running.dispatcher.askAgain(run.feed);
        }
    }

    /** A group outside its window leaves its line until that opens, so that it holds no place and no memory. */
    private void followWindows(Collection<DueGroups.Entry> entries, Instant now) {
        Map<Long, @Nullable Instant> openings = new HashMap<>();
        for (DueGroups.Entry entry : entries) {
            Window window = entry.window();
            if (window != null && !window.isOpenAt(now) && (entry.idle() || !entry.awaitsWindow())) {
                openings.put(entry.candidate().key(), window.opensAfter(now));
            } else if (entry.awaitsWindow() && entry.isInWindowAt(now)) {
                openings.put(entry.candidate().key(), null);
            }
        }
        starts.awaitWindows(openings);
    }

    private LimitScope scopeOf(TaskGroup group, Action action) {
        boolean ownCredentials = action.connection()
                .flatMap(connection -> connection.ownOf(group.tenantId()))
                .isPresent();
        return resources.scopeOf(action.resourceKey(), group.tenantId(), ownCredentials);
    }

    private void launch(RunningGroups running, Collection<DueGroups.Entry> entries, Map<String, Action> known) {
        Map<Admission.Candidate, DueGroups.Entry> waiting = new LinkedHashMap<>();
        entries.stream()
                .filter(entry -> mayStart(
                        running, entry, known.get(entry.candidate().kind().action())))
                .forEach(entry -> waiting.put(entry.candidate(), entry));
        List<Admission.Running> ahead = running.all().stream()
                .map(run -> new Admission.Running(run.candidate, run.isIdle()))
                .toList();
        Map<Long, Admission.Candidate> together = new HashMap<>();
        List<Runnable> launches = new ArrayList<>(List.of(() -> startTogether(running, together, known)));
        for (Admission.Candidate chosen : Admission.choose(List.copyOf(waiting.keySet()), ahead)) {
            Action action = requireNonNull(known.get(chosen.kind().action()));
            if (requireNonNull(waiting.get(chosen)).small()
                    && action.handler().ownQueue().isEmpty()) {
                together.put(chosen.key(), chosen);
            } else {
                launches.add(() -> startAlone(running, chosen, action));
            }
        }
        Loop.forEach(launches, Runnable::run);
    }

    /** A group whose action type this node lacks stays queued. */
    private boolean mayStart(RunningGroups running, DueGroups.Entry entry, @Nullable Action action) {
        return action != null
                && !running.keys().contains(entry.candidate().key())
                && spreading.mayTake(running.partition, entry.home(), action);
    }

    private void startTogether(
            RunningGroups running, Map<Long, Admission.Candidate> chosen, Map<String, Action> known) {
        if (chosen.isEmpty()) {
            return;
        }
        for (TaskGroup group : starts.takeSmall(running.lease, chosen.keySet())) {
            Action action = requireNonNull(known.get(group.action()));
            running.add(requireNonNull(chosen.get(group.key())), group, action, scopeOf(group, action), 1)
                    .hold(new HeldSlice(new Slice.Id(group.key(), 0), group.total()));
        }
    }

    private void startAlone(RunningGroups running, Admission.Candidate chosen, Action action) {
        spreading.takeFirst(running.lease, chosen.key(), action).ifPresent(taken -> {
            int partitions =
                    taken.group().runsWhole() || taken.group().orderBy() != null ? 1 : spreading.partitionsFor(action);
            GroupRun run = running.add(chosen, taken.group(), action, scopeOf(taken.group(), action), partitions);
            run.hold(new HeldSlice(taken.slice().id(), taken.slice().end()));
            run.hasSteps = true;
        });
    }

    private static List<Long> keysOf(List<DueGroups.Entry> entries, Set<TaskGroupStatus> statuses) {
        return entries.stream()
                .filter(entry -> entry.idle() && statuses.contains(entry.status()))
                .map(entry -> entry.candidate().key())
                .toList();
    }
}
