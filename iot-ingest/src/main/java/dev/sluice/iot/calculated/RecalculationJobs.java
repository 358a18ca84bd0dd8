package dev.sluice.iot.calculated;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Outages;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.JobInstance;
import org.springframework.batch.core.job.JobInterruptedException;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.job.parameters.JobParametersBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.core.step.builder.ChunkOrientedStepBuilder;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.support.transaction.ResourcelessTransactionManager;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/** Runs recalculations as Spring Batch jobs. Their results go straight into history, and so past rules and subscriptions. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class RecalculationJobs {

    private static final Logger log = LoggerFactory.getLogger(RecalculationJobs.class);
    private static final String NAME = "recalculation";

    /** After this, one gives way to another tenant's. */
    private static final long TURN_MILLIS = 10_000;

    private record Piece(PointId point, Replays.Difference difference) {}

    private final Calculator.CalculatorServices with;
    private final Recalculations recalculations;
    private final JobRepository repository;

    RecalculationJobs(Calculator.CalculatorServices with, Recalculations recalculations, JobRepository repository) {
        this.with = with;
        this.recalculations = recalculations;
        this.repository = repository;
    }

    /** Returns whether there was one. */
    boolean runNext(BooleanSupplier holdsLease) {
        Optional<Recalculations.Progress> next = holdsLease.getAsBoolean() ? recalculations.next(0) : Optional.empty();
        next.ifPresent(progress -> new Turn(progress, holdsLease).run());
        return next.isPresent();
    }

    /** One execution. A chunk is a stretch of one point, and doing it twice changes nothing. */
    private final class Turn {
        private final BooleanSupplier holdsLease;
        private final long began = InstallationTime.millis();
        private final JobExecution execution;
        private Recalculations.Progress progress;

        Turn(Recalculations.Progress progress, BooleanSupplier holdsLease) {
            this.progress = progress;
            this.holdsLease = holdsLease;
            this.execution = open(progress);
        }

        void run() {
            with.catalogs().fresh();
            with.settling().awaitRecorded();
            var none = new ResourcelessTransactionManager();
            none.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
            try {
                new JobBuilder(NAME, repository)
                        .start(new ChunkOrientedStepBuilder<Piece, Piece>("recalculate", repository, 1)
                                .reader(this::read)
                                .writer(chunk -> chunk.forEach(this::write))
                                .transactionManager(none)
                                .build())
                        .build()
                        .execute(execution);
            } catch (JobInterruptedException e) {
                return;
            }
            if (isDone()) {
                recalculations.finish(progress.id(), null);
            } else if (execution.getStatus() == BatchStatus.FAILED) {
                fail(execution.getAllFailureExceptions().get(0));
            }
        }

        private boolean isDone() {
            return progress.done() == progress.points().size();
        }

        private @Nullable Piece read() {
            if (isDone()) {
                return null;
            }
            var point = new PointId(progress.points().get(progress.done()));
            Binding binding = with.bindings().graph().byPoint().get(point.value());
            // Later times are the live calculation's.
            long end = Optional.ofNullable(with.mirror().read(List.of(point)).get(point))
                    .map(last -> Math.min(progress.to(), last.at() + 1))
                    .orElse(progress.to());
            return new Piece(
                    point,
                    binding == null || progress.reached() >= end
                            ? new Replays.Difference(List.of(), List.of(), progress.to(), false)
                            : with.replays().difference(binding, progress.reached(), end));
        }

        private void write(Piece piece) {
            Replays.Difference difference = piece.difference();
            with.settling().replace(piece.point(), difference.outdated(), difference.missing());
            boolean pointIsDone = difference.until() >= progress.to();
            var next = new Recalculations.Progress(
                    progress.id(),
                    progress.tenant(),
                    progress.points(),
                    progress.from(),
                    progress.to(),
                    progress.done() + (pointIsDone ? 1 : 0),
                    pointIsDone ? progress.from() : difference.until());
            recalculations.note(next, difference.missing().size());
            progress = next;
            if (!isDone()
                    && (!holdsLease.getAsBoolean()
                            || (InstallationTime.millis() - began > TURN_MILLIS
                                    && recalculations.next(progress.tenant()).isPresent()))) {
                execution.getStepExecutions().forEach(StepExecution::setTerminateOnly);
            }
        }

        /** After an outage it goes on where it was. */
        private void fail(Throwable failure) {
            if (Outages.dependency(failure).isPresent()
                    || NestedExceptionUtils.getMostSpecificCause(failure) instanceof Problem) {
                throw Problem.unavailable("A recalculation waits for history.");
            }
            log.error("The recalculation {} failed", progress.id(), failure);
            recalculations.finish(progress.id(), "Sluice could not work it out, and its log says why.");
        }
    }

    private JobExecution open(Recalculations.Progress progress) {
        JobParameters parameters = new JobParametersBuilder()
                .addString("recalculationId", progress.id().toString())
                .toJobParameters();
        JobInstance instance = repository.getJobInstance(NAME, parameters);
        if (instance == null) {
            instance = repository.createJobInstance(NAME, parameters);
            recalculations.noteJob(progress, instance.getId());
        }
        Optional.ofNullable(repository.getLastJobExecution(instance))
                .filter(JobExecution::isRunning)
                .ifPresent(this::endLost);
        return repository.createJobExecution(instance, parameters, new ExecutionContext());
    }

    /** Its node has died. */
    private void endLost(JobExecution lost) {
        for (StepExecution step : lost.getStepExecutions()) {
            step.setStatus(BatchStatus.FAILED);
            step.setExitStatus(ExitStatus.FAILED);
            repository.update(step);
        }
        lost.setStatus(BatchStatus.FAILED);
        lost.setExitStatus(ExitStatus.FAILED);
        lost.setEndTime(LocalDateTime.ofInstant(InstallationTime.now(), ZoneId.systemDefault()));
        repository.update(lost);
    }
}
