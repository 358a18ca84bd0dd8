package dev.sluice.bulk.schedule;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.lifecycle.RestoredGroups;
import dev.sluice.bulk.submit.Submission;
import dev.sluice.bulk.submit.Submissions;
import dev.sluice.bulk.submit.Terms;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs schedules. A firing makes its group and moves the schedule on in one transaction, so it happens once whoever tries. */
@Component
class ScheduleFiring {
    private static final Duration LATEST_START = Duration.ofMinutes(15);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    private final Schedules schedules;
    private final Actions actions;
    private final Submissions submissions;
    private final TransactionTemplate transaction;
    private final RestoredGroups restored;

    ScheduleFiring(
            Schedules schedules,
            Actions actions,
            Submissions submissions,
            TransactionTemplate transaction,
            RestoredGroups restored) {
        this.schedules = schedules;
        this.actions = actions;
        this.submissions = submissions;
        this.transaction = transaction;
        this.restored = restored;
    }

    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop scheduleLoop() {
        return new Loop("schedules", () -> {
            List<Schedule> due = schedules.due();
            Loop.forEach(due, this::fire);
            return due.isEmpty() ? LOOK_EVERY : Duration.ofMillis(10);
        });
    }

    /** Throws a {@link Problem} where a firing would be skipped. */
    TaskGroup runNow(Schedule seen, String actor) {
        return requireNonNull(transaction.execute(status -> {
            actions.hold(seen.tenant(), seen.action());
            Schedule schedule = schedules
                    .lock(seen.id())
                    .filter(same -> same.action().equals(seen.action()))
                    .orElseThrow(() -> Problem.conflict("The schedule has just been changed."));
            return start(schedule, schedules.now(), actor);
        }));
    }

    private void fire(Schedule seen) {
        Instant dueAt = requireNonNull(seen.nextAt());
        Instant now = schedules.now();
        Instant oldestAllowed = now.minus(Collections.min(List.of(LATEST_START, seen.expireAfter())));
        Instant next = seen.times()
                .after(Collections.max(List.of(dueAt, oldestAllowed)))
                .orElse(null);
        if (dueAt.isBefore(oldestAllowed) || (next != null && !next.isAfter(now))) {
            skip(seen, next, "It was overdue, since no worker ran at its time.", null);
            return;
        }
        try {
            transaction.executeWithoutResult(status -> {
                // In the order in which an edit of the action takes these locks.
                actions.hold(seen.tenant(), seen.action());
                ifUnchanged(seen, () -> {
                    restored.pauseIfItMayHaveRun(
                            start(seen, dueAt, "schedule " + seen.name() + " of " + seen.savedBy()));
                    schedules.moveOn(seen, next, null);
                });
            });
        } catch (Problem e) {
            if (e.status() >= 500) {
                throw e;
            }
            boolean lost = e.status() == 404;
            skip(
                    seen,
                    lost ? null : next,
                    e.detail(),
                    lost ? Schedules.ACTION_LOST + (seen.source() == null ? "" : " or the source") : null);
        }
    }

    private TaskGroup start(Schedule schedule, Instant dueAt, String actor) {
        if (schedules.hasOpenRun(schedule)) {
            throw Problem.conflict("The last run has not ended.");
        }
        Submission submission = Submission.own(
                schedule.tenant(),
                actor,
                actions.require(schedule.tenant(), schedule.action()),
                schedule.name(),
                schedule.priority(),
                dueAt,
                schedule.expireAfter(),
                Terms.ofSource(schedule.source()));
        String content = schedules.itemsOf(schedule);
        TaskGroup group = schedule.source() == null
                ? submissions.submitStored(submission, content)
                : submissions.submitLoad(submission, ExactJson.parse(content));
        schedules.record(schedule, ScheduleRun.of(dueAt, group.id(), null));
        return group;
    }

    private void skip(Schedule seen, @Nullable Instant next, String reason, @Nullable String stoppedBecause) {
        transaction.executeWithoutResult(status -> ifUnchanged(seen, () -> {
            schedules.record(seen, ScheduleRun.of(requireNonNull(seen.nextAt()), null, reason));
            schedules.moveOn(seen, next, stoppedBecause);
        }));
    }

    /** Another node may have fired it since it was seen. */
    private void ifUnchanged(Schedule seen, Runnable work) {
        schedules.lock(seen.id()).filter(seen::equals).ifPresent(same -> work.run());
    }
}
