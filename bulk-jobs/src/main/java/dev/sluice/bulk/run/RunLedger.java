package dev.sluice.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.group.GroupSignals;
import dev.sluice.bulk.group.OwnQueues;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.JobInstance;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.job.parameters.JobParametersBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Opens and closes a partition's executions under its lease, in step with their groups' rows. */
@Component
@ConditionalOnRole(Role.WORKER)
class RunLedger {

    static final String JOB_NAME = "task-group";

    record Launch(TaskGroup group, JobExecution execution) {}

    /** Spring Batch can't restart an execution that looks alive or is UNKNOWN. Our steps are safe to run again. */
    private static final String FAIL_UNFINISHED = """
            WITH target AS (%s),
            steps AS (
                UPDATE batch_step_execution SET status = 'FAILED', exit_code = 'FAILED', exit_message = :why,
                    end_time = coalesce(end_time, last_updated, create_time), version = version + 1
                WHERE job_execution_id = ANY (ARRAY(TABLE target)) AND status IN ('STARTING', 'STARTED', 'STOPPING', 'UNKNOWN'))
            UPDATE batch_job_execution SET status = 'FAILED', exit_code = 'FAILED', exit_message = :why,
                end_time = coalesce(end_time, :now), version = version + 1
            WHERE job_execution_id = ANY (ARRAY(TABLE target)) AND status IN ('STARTING', 'STARTED', 'STOPPING', 'UNKNOWN')""";

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final Leases leases;
    private final JobRepository repository;
    private final TaskGroups groups;
    private final GroupSignals signals;
    private final OwnQueues ownQueues;

    RunLedger(
            JdbcClient jdbc,
            TransactionTemplate transaction,
            Leases leases,
            JobRepository repository,
            TaskGroups groups,
            GroupSignals signals,
            OwnQueues ownQueues) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.leases = leases;
        this.repository = repository;
        this.groups = groups;
        this.signals = signals;
        this.ownQueues = ownQueues;
    }

    void fenced(Lease lease, Runnable change) {
        transaction.executeWithoutResult(status -> {
            leases.fence(lease);
            change.run();
        });
    }

    /** Empty if the group was paused or cancelled meanwhile. One transaction, so a crash leaves no half a launch. */
    Optional<Launch> launch(Lease lease, long key) {
        return requireNonNull(transaction.execute(status -> {
            leases.fence(lease);
            int launched =
                    jdbc.sql("""
                            UPDATE task_groups SET executing = true, status = 'running', waiting_reason = NULL,
                                started_at = coalesce(started_at, now())
                            WHERE key = ? AND partition = ? AND status IN ('queued', 'running') AND NOT executing""").params(key, Integer.parseInt(lease.key())).update();
            if (launched == 0) {
                return Optional.<Launch>empty();
            }
            TaskGroup group = groups.byKey(key);
            // It may have been held for a paused resource that its action has since left.
            ownQueues.release(group);
            return Optional.of(createExecution(group));
        }));
    }

    void noteWaiting(Lease lease, long key, @Nullable WaitingReason reason) {
        fenced(
                lease,
                () -> jdbc.sql("UPDATE task_groups SET waiting_reason = ? WHERE key = ?")
                        .param(reason == null ? null : WireNames.of(reason))
                        .param(key)
                        .update());
    }

    /** Records that this node no longer runs a group, however its execution ended. */
    void settle(Lease lease, long key) {
        release(lease, "key = " + key, "The end of this execution could not be recorded.");
    }

    /** Closes what earlier owners of the partition left open. */
    void recover(Lease lease) {
        release(
                lease,
                "partition = " + Integer.parseInt(lease.key()),
                "The node that ran this execution stopped or lost the partition.");
    }

    /** For a node that has lost its lease: it may have written over its successor's verdict on its own execution. */
    void disown(JobExecution execution) {
        failUnfinished(
                "SELECT " + execution.getId() + "::bigint", "The node that ran this execution lost the partition.");
    }

    private void release(Lease lease, String which, String why) {
        fenced(lease, () -> {
            failUnfinished("""
                    SELECT job_execution_id FROM task_groups JOIN task_group_rounds ON group_key = key
                    JOIN batch_job_execution USING (job_instance_id) WHERE executing AND\s""" + which, why);
            jdbc.sql("UPDATE task_groups SET executing = false, waiting_reason = NULL WHERE executing AND " + which)
                    .update();
            signals.changed(Integer.parseInt(lease.key()));
        });
    }

    private void failUnfinished(String executionIds, String why) {
        jdbc.sql(FAIL_UNFINISHED.formatted(executionIds))
                .param("why", why)
                .param("now", LocalDateTime.now(ZoneId.systemDefault()))
                .update();
    }

    private Launch createExecution(TaskGroup group) {
        JobParameters parameters = new JobParametersBuilder()
                .addString("taskGroupId", group.id().toString())
                .addLong("round", (long) group.round())
                .toJobParameters();
        JobInstance instance = repository.getJobInstance(JOB_NAME, parameters);
        if (instance == null) {
            instance = repository.createJobInstance(JOB_NAME, parameters);
            jdbc.sql("INSERT INTO task_group_rounds VALUES (?, ?, ?)")
                    .params(group.key(), group.round(), instance.getId())
                    .update();
        }
        return new Launch(group, repository.createJobExecution(instance, parameters, new ExecutionContext()));
    }
}
