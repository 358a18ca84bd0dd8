package dev.sluice.bulk.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.core.clock.InstallationTime;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.JobInstance;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.job.parameters.JobParametersBuilder;
import org.springframework.batch.core.partition.support.DefaultStepExecutionAggregator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Records a round as a Spring Batch job instance. Its {@code process} step is partitioned, with a worker step for each run
 * of a slice, and {@code report} closes the group. Call it in the transaction that has locked the group.
 */
@Component
public class ExecutionLedger {

    static final String JOB_NAME = "task-group";
    static final String PROCESS = "process";
    static final String REPORT = "report";
    public static final String LOAD = "load";

    /** A load is a job instance of its own, before the first round. */
    private static final int LOAD_ROUND = 0;

    private final JobRepository repository;
    private final JdbcClient jdbc;

    ExecutionLedger(JobRepository repository, JdbcClient jdbc) {
        this.repository = repository;
        this.jdbc = jdbc;
    }

    /** Returns the id of the slice's step. It opens an execution if the group has none. */
    public long startStep(TaskGroup group, Slice slice) {
        Instant startedAt = requireNonNull(slice.startedAt());
        return start(slice.stepName(), open(group, startedAt), startedAt).getId();
    }

    public void endStep(TaskGroup group, Slice slice, Ending ending) {
        long id = requireNonNullElseGet(slice.stepId(), () -> startStep(group, slice));
        StepExecution step = requireNonNull(repository.getStepExecution(id));
        step.setReadCount(slice.read());
        step.setWriteCount(slice.succeeded());
        step.setWriteSkipCount(slice.failed());
        end(step, ending);
    }

    /** For outcomes that an action's own queue reported after the group had stopped. */
    public void recordSettled(TaskGroup group, int succeeded, int failed) {
        StepExecution step = start(PROCESS + ":settle", open(group, InstallationTime.now()), InstallationTime.now());
        step.setWriteCount(succeeded);
        step.setWriteSkipCount(failed);
        end(step, Ending.COMPLETED);
    }

    /** Ends the group's open execution, if it has one. No slice may be running. */
    public void interrupt(TaskGroup group, Ending ending) {
        findOpen(group, group.round()).ifPresent(job -> end(job.getId(), ending));
    }

    /** Records the end of a round, in an execution of its own if none is open, as for a cancel after a pause. */
    public void close(TaskGroup group, Ending ending) {
        JobExecution job = open(group, InstallationTime.now());
        end(start(REPORT, job, InstallationTime.now()), Ending.COMPLETED);
        end(job.getId(), ending);
    }

    /** A step that is ready to be executed, in an execution of its own. */
    public StepExecution startLoad(TaskGroup group) {
        endLostLoad(group);
        StepExecution step = repository.createStepExecution(LOAD, create(group, LOAD_ROUND, InstallationTime.now()));
        noteStart("step", step.getId(), InstallationTime.now());
        return step;
    }

    public void endLostLoad(TaskGroup group) {
        findOpen(group, LOAD_ROUND).ifPresent(job -> end(job.getId(), Ending.LOST));
    }

    /** Gives the step the state that it is about to end in. */
    public static void markLoad(StepExecution step, Ending ending, @Nullable String error) {
        step.setStatus(ending.status);
        step.setExitStatus(
                error == null
                        ? ending.exitStatus()
                        : new ExitStatus(ending.exitStatus().getExitCode(), error));
    }

    public void endLoad(StepExecution step, Ending ending) {
        noteEnd("step", step.getId());
        end(step.getJobExecution().getId(), ending);
    }

    static JobParameters parameters(TaskGroup group) {
        return parameters(group, group.round());
    }

    private static JobParameters parameters(TaskGroup group, int round) {
        return new JobParametersBuilder()
                .addString("taskGroupId", group.id().toString())
                .addLong("round", (long) round)
                .toJobParameters();
    }

    private JobExecution open(TaskGroup group, Instant startedAt) {
        return findOpen(group, group.round()).orElseGet(() -> {
            JobExecution job = create(group, group.round(), startedAt);
            start(PROCESS, job, startedAt);
            return job;
        });
    }

    /** The repository's own lookup would load every step of the execution, for each slice that starts. */
    private Optional<JobExecution> findOpen(TaskGroup group, int round) {
        return jdbc.sql("""
                SELECT job_execution_id, job_instance_id FROM task_group_rounds JOIN batch_job_execution USING (job_instance_id)
                WHERE group_key = ? AND round = ? AND status NOT IN ('COMPLETED', 'STOPPED', 'FAILED') ORDER BY 1 DESC LIMIT 1""")
                .params(group.key(), round)
                .query((row, n) -> new JobExecution(
                        row.getLong(1), new JobInstance(row.getLong(2), JOB_NAME), parameters(group, round)))
                .optional();
    }

    private JobExecution create(TaskGroup group, int round, Instant startedAt) {
        JobParameters parameters = parameters(group, round);
        JobInstance instance = repository.getJobInstance(JOB_NAME, parameters);
        if (instance == null) {
            instance = repository.createJobInstance(JOB_NAME, parameters);
            jdbc.sql("INSERT INTO task_group_rounds VALUES (?, ?, ?)")
                    .params(group.key(), round, instance.getId())
                    .update();
        }
        JobExecution job = repository.createJobExecution(instance, parameters, new ExecutionContext());
        job.setStatus(BatchStatus.STARTED);
        repository.update(job);
        noteStart("job", job.getId(), startedAt);
        return job;
    }

    private StepExecution start(String name, JobExecution job, Instant startedAt) {
        StepExecution step = repository.createStepExecution(name, job);
        step.setStatus(BatchStatus.STARTED);
        repository.update(step);
        noteStart("step", step.getId(), startedAt);
        return step;
    }

    private void end(StepExecution step, Ending ending) {
        step.setStatus(ending.status);
        step.setExitStatus(ending.exitStatus());
        repository.update(step);
        noteEnd("step", step.getId());
    }

    private void end(long executionId, Ending ending) {
        JobExecution job = requireNonNull(repository.getJobExecution(executionId));
        List<StepExecution> workers = job.getStepExecutions().stream()
                .filter(step -> step.getStepName().startsWith(PROCESS + ":"))
                .toList();
        for (StepExecution step : job.getStepExecutions()) {
            if (step.getStepName().equals(PROCESS)) {
                new DefaultStepExecutionAggregator().aggregate(step, workers);
                end(step, ending);
            } else if (step.getEndTime() == null) {
                end(step, ending);
            }
        }
        job.setStatus(ending.status);
        job.setExitStatus(ending.exitStatus());
        repository.update(job);
        noteEnd("job", job.getId());
    }

    /** The repository takes only local times, which are ambiguous when the clocks go back, so the times are set beside it. */
    private void noteStart(String kind, long id, Instant time) {
        jdbc.sql("UPDATE batch_%1$s_execution SET create_time = :time, start_time = :time WHERE %1$s_execution_id = :id"
                        .formatted(kind))
                .param("time", Timestamp.from(time))
                .param("id", id)
                .update();
    }

    /** The repository has just written the start again, but never changes the time of creation. */
    private void noteEnd(String kind, long id) {
        jdbc.sql(
                        "UPDATE batch_%1$s_execution SET start_time = create_time, end_time = clock_timestamp() WHERE %1$s_execution_id = ?"
                                .formatted(kind))
                .param(id)
                .update();
    }
}
