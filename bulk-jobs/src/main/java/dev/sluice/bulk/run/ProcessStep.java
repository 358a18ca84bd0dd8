package dev.sluice.bulk.run;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.dispatch.Lane;
import dev.sluice.bulk.group.GroupStatus;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.item.ItemPage;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.bulk.item.Job;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.step.AbstractStep;
import org.springframework.batch.core.step.StepExecution;

/**
 * Feeds a group's open jobs to the partition's consumer, a window at a time, and ends with the last outcome. It holds no
 * connection while it waits, and sits out a database outage.
 */
final class ProcessStep extends AbstractStep {

    private static final Logger log = LoggerFactory.getLogger(ProcessStep.class);
    private static final String RESUME_FROM = "resumeFrom";
    private static final Duration LOOK_EVERY = Duration.ofMillis(500);
    private static final long SAVE_EVERY_MILLIS = 2000;

    private final Run run;
    private final TaskGroup group;
    private final GroupJobs parts;
    private final ItemStore.Filter open;
    private Lane.@Nullable Demand demand;
    private @Nullable WaitingReason noted;
    private long saveAt = SteadyClock.millis() + SAVE_EVERY_MILLIS;
    private boolean troubled;

    ProcessStep(Run run, TaskGroup group, GroupJobs parts) {
        super(parts.repository());
        setName("process");
        this.run = run;
        this.group = group;
        this.parts = parts;
        this.open = group.round() == 1 ? ItemStore.Filter.UNFINISHED : ItemStore.Filter.RETRYING;
    }

    @Override
    protected void doExecute(StepExecution step) throws InterruptedException {
        Lane lane = run.consumer.open(
                group, run.action, step.getExecutionContext().getInt(RESUME_FROM, 0), () -> run.wanted);
        while (!lane.isClosed() && run.consumer.isRunning()) {
            demand = lane.awaitDemand(LOOK_EVERY).orElse(demand);
            try {
                feed(lane, step);
                noteWaiting(lane);
                saveProgress(lane, step);
                troubled = false;
            } catch (RuntimeException e) {
                if (!troubled && !run.lease.isLost()) {
                    log.warn("Task group {} is waiting for the database: {}", group.id(), e.getMessage());
                }
                troubled = true;
            }
        }
        count(lane, step);
        conclude(lane, step);
    }

    private void feed(Lane lane, StepExecution step) {
        Lane.Demand asked = demand;
        if (asked == null) {
            return;
        }
        ItemPage page = parts.items().read(group.key(), asked.fromIndex(), open);
        List<Job> jobs = page.chunks().stream()
                .flatMap(chunk -> chunk.openJobs(group.batchSize(), page.outcomes(), group.round() == 1).stream())
                .toList();
        run.consumer.feed(lane, new Lane.Supply(asked, jobs, page.isEmpty() ? group.total() : page.endIndex()));
        step.setReadCount(step.getReadCount()
                + jobs.stream().mapToLong(job -> job.entries().size()).sum());
        demand = null;
    }

    private void noteWaiting(Lane lane) {
        WaitingReason reason = lane.waitingReason();
        run.idle = reason == WaitingReason.RETRYING;
        if (reason != noted && !lane.isClosed()) {
            parts.ledger().noteWaiting(run.lease, group.key(), reason);
            noted = reason;
        }
    }

    private void saveProgress(Lane lane, StepExecution step) {
        if (SteadyClock.millis() < saveAt || lane.isClosed() || !count(lane, step)) {
            return;
        }
        saveAt = SteadyClock.millis() + SAVE_EVERY_MILLIS;
        lane.finishedBelow(
                parts.items().firstMatch(group.key(), lane.resumeFrom(), open).orElse(group.total()));
        step.getExecutionContext().putInt(RESUME_FROM, lane.resumeFrom());
        step.incrementCommitCount();
        getJobRepository().update(step);
        getJobRepository().updateExecutionContext(step);
    }

    /** Returns whether the counts moved. */
    private static boolean count(Lane lane, StepExecution step) {
        long before = step.getWriteCount() + step.getWriteSkipCount();
        step.setWriteCount(lane.succeeded());
        step.setWriteSkipCount(lane.failed());
        return step.getWriteCount() + step.getWriteSkipCount() != before;
    }

    /** The group's row has the last word on whether the round is over. */
    private void conclude(Lane lane, StepExecution step) {
        TaskGroup now = parts.groups().byKey(group.key());
        boolean drained = run.consumer.isRunning() && !run.lease.isLost();
        if (drained && now.status() == GroupStatus.CANCELLED) {
            step.setExitStatus(new ExitStatus("CANCELLED"));
        } else if (drained && lane.ranDry() && now.pending() > 0) {
            step.getExecutionContext().remove(RESUME_FROM);
            throw new IllegalStateException(now.pending() + " items are pending, but no job was found for them");
        } else if (!drained || now.pending() > 0) {
            String why = now.status() == GroupStatus.PAUSED ? "The group was paused." : "A later execution takes over.";
            step.setExitStatus(ExitStatus.STOPPED.addExitDescription(why));
            step.setStatus(BatchStatus.STOPPED);
        }
    }
}
