package dev.sluice.bulk.run;

import dev.sluice.bulk.group.GroupClosing;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.JobInterruptedException;
import org.springframework.batch.core.job.SimpleJob;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.AbstractStep;
import org.springframework.stereotype.Component;

/** Executes the job of one group, and holds what its steps need. */
@Component
@ConditionalOnRole(Role.WORKER)
record GroupJobs(JobRepository repository, RunLedger ledger, TaskGroups groups, GroupClosing closing, ItemStore items) {

    private static final Logger log = LoggerFactory.getLogger(GroupJobs.class);
    private static final Duration RETRY = Duration.ofSeconds(1);

    /** Returns when the execution has ended and that is on record, or when it is no longer this node's to record. */
    void execute(Run run) throws InterruptedException {
        JobExecution execution = null;
        boolean failed = false;
        try {
            Optional<RunLedger.Launch> launch = ledger.launch(run.lease, run.group.key());
            if (launch.isPresent()) {
                TaskGroup group = launch.get().group();
                MDC.put("tenant", group.owner().name());
                MDC.put("taskGroupId", group.id().toString());
                execution = launch.get().execution();
                job(run, group).execute(execution);
                log.info("An execution of task group {} ended as {}", group.id(), execution.getStatus());
                failed = execution.getStatus().isUnsuccessful();
            }
        } catch (RuntimeException | JobInterruptedException e) {
            log.warn(
                    "An execution on {} ended early, and its group will be launched again: {}",
                    run.lease,
                    e.toString());
            failed = true;
        }
        if (failed) {
            // Whatever went wrong may well go wrong again.
            Thread.sleep(RETRY.toMillis());
        }
        while (!settled(run, execution) && run.consumer.isRunning()) {
            Thread.sleep(RETRY.toMillis());
        }
    }

    private SimpleJob job(Run run, TaskGroup group) {
        SimpleJob job = new SimpleJob(RunLedger.JOB_NAME);
        job.setJobRepository(repository);
        job.setObservationRegistry(ObservationRegistry.NOOP);
        for (AbstractStep step : List.of(new ProcessStep(run, group, this), new ReportStep(run, this))) {
            step.setAllowStartIfComplete(true);
            step.setObservationRegistry(ObservationRegistry.NOOP);
            job.addStep(step);
        }
        return job;
    }

    private boolean settled(Run run, @Nullable JobExecution execution) {
        try {
            if (!run.lease.isLost()) {
                ledger.settle(run.lease, run.group.key());
            } else if (execution != null) {
                ledger.disown(execution);
            }
            return true;
        } catch (LeaseLostException e) {
            return settled(run, execution);
        } catch (RuntimeException e) {
            log.debug("The end of an execution is not on record yet", e);
            return false;
        }
    }
}
