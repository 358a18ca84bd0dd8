package dev.sluice.bulk.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.RegisteredSource;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.bulk.execution.Ending;
import dev.sluice.bulk.execution.ExecutionLedger;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.lifecycle.GroupClosing;
import dev.sluice.bulk.lifecycle.GroupControl;
import dev.sluice.bulk.result.SucceededItems;
import dev.sluice.bulk.source.PageReader;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.bulk.source.SourcePage;
import dev.sluice.bulk.submit.Appends;
import dev.sluice.core.problem.Outages;
import dev.sluice.core.problem.Problem;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.job.JobInterruptedException;
import org.springframework.batch.core.listener.StepExecutionListener;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.core.step.builder.ChunkOrientedStepBuilder;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.support.transaction.ResourcelessTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One execution of a group's {@code load} step. A chunk is a page. The step itself has no transaction, so that a slow source holds
 * no connection, and the writer commits each page with the reader's position.
 */
final class LoadRun implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(LoadRun.class);

    /** What every run works with. */
    @Component
    record LoadServices(
            Loads loads,
            TaskGroups groups,
            Sources sources,
            SourceReaders readers,
            SucceededItems succeeded,
            Appends appends,
            GroupClosing closing,
            GroupControl control,
            ExecutionLedger ledger,
            JobRepository repository,
            TransactionTemplate transaction) {}

    private final LoadServices with;
    private final Loads.Claim claim;
    private final long startedAt = SteadyClock.SYSTEM.millis();
    private volatile boolean yields;

    private TaskGroup group;
    private @Nullable RegisteredSource source;
    private @Nullable PageReader reader;
    private ExecutionContext context;
    private int failures;
    private @Nullable LoadStop stop;

    LoadRun(LoadServices with, Loads.Claim claim) {
        this.with = with;
        this.claim = claim;
        this.failures = claim.failures();
        this.context = claim.context();
        this.group = with.groups().byKey(claim.groupKey());
    }

    long ageMillis() {
        return SteadyClock.SYSTEM.millis() - startedAt;
    }

    /** It stops after the page in hand. */
    void giveWay() {
        yields = true;
    }

    /** It also ends a wait for the limits once the group has stopped. */
    void renew() {
        if (!with.loads().renew(claim)
                || !with.groups().byKey(claim.groupKey()).status().isRunnable()) {
            giveWay();
        }
    }

    @Override
    public void run() {
        try {
            if (takesMore()) {
                execute(whileHeld(() -> with.ledger().startLoad(group)));
            } else {
                whileHeld(() -> {
                    with.ledger().endLostLoad(group);
                    with.loads().delete(claim);
                    return claim;
                });
            }
        } catch (JobInterruptedException | RuntimeException e) {
            log.warn(
                    "The load of the task group {} was cut off, and goes on from its last page: {}",
                    group.id(),
                    e.toString());
        }
    }

    private void execute(StepExecution execution) throws JobInterruptedException {
        var none = new ResourcelessTransactionManager();
        none.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
        try {
            new ChunkOrientedStepBuilder<SourcePage, SourcePage>(ExecutionLedger.LOAD, with.repository(), 1)
                    .reader(() -> stop == null ? attempt(this::read) : null)
                    .writer(chunk -> chunk.forEach(page -> attempt(() -> write(page, execution))))
                    .transactionManager(none)
                    .listener(new StepExecutionListener() {
                        @Override
                        public ExitStatus afterStep(StepExecution ended) {
                            ExecutionLedger.markLoad(
                                    ended, outcome().ending(), outcome().error());
                            return ended.getExitStatus();
                        }
                    })
                    .build()
                    .execute(execution);
            whileHeld(() -> finish(execution, outcome()));
        } finally {
            Optional.ofNullable(reader).ifPresent(PageReader::close);
        }
    }

    private @Nullable SourcePage read() {
        group = with.groups().byKey(group.key());
        if (yields || !group.status().isRunnable()) {
            stop = LoadStop.of(group.status() == TaskGroupStatus.PAUSED ? Ending.PAUSED : Ending.LOAD_WAITS, failures);
            return null;
        }
        if (group.source() != null) {
            source = permitted(group.source());
        }
        if (reader == null) {
            open();
        }
        return requireNonNull(reader).read();
    }

    /** Checked for each page, since an admin may take the source away, and other credentials reach other data. */
    private RegisteredSource permitted(String name) {
        RegisteredSource found = with.sources().require(group.owner(), name);
        if (!Objects.equals(claim.account(), found.accountNameOf(group.tenantId()))) {
            throw SourceFailure.forGood("the credentials are now for another account than the load began with");
        }
        return found;
    }

    private void open() {

        reader = source == null
                ? with.succeeded().of(requireNonNull(group.after()))
                : with.readers().limited(source, group.owner(), claim.params(), () -> yields);
        reader.open(context);
    }

    private SourcePage write(SourcePage page, StepExecution execution) {
        var next = new ExecutionContext(context);
        requireNonNull(reader).update(next);

        with.appends().appendLoaded(group, page.items(), adding -> {
            requireHeld();
            if (page.next() != null && !with.loads().noteVisit(claim, page.next())) {
                throw SourceFailure.forGood("the source named the same next page twice, so its pages would never end");
            }
            if (page.byOffset() || (source != null && source.loadFirst())) {
                with.loads().holdItems(claim);
            }
            with.loads().notePage(claim, next);
            adding.run();
            if (page.last()) {
                with.closing().takeNoMore(group.key(), null);
            }
        });
        context = next;
        failures = 0;
        stop = page.last() ? LoadStop.of(Ending.COMPLETED, 0) : null;
        count(execution, page.items().size());
        return page;
    }

    /** The step counts a page as one. */
    private static void count(StepExecution execution, int items) {
        execution.setReadCount(execution.getReadCount() + items - 1);
        execution.setWriteCount(execution.getWriteCount() + items - 1);
    }

    private @Nullable SourcePage attempt(Supplier<@Nullable SourcePage> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            if (!(e instanceof SourceFailure || e instanceof Problem)
                    && Outages.dependency(e).isEmpty()) {
                log.error("The load of the task group {} failed", group.id(), e);
            }
            stop = LoadStop.after(LoadStop.resultOf(e), failures, source == null ? 8 : source.maxAttempts());
            return null;
        }
    }

    private LoadStop outcome() {
        return requireNonNullElse(stop, LoadStop.after(ItemResult.failed("load", "the step broke off"), 0, 0));
    }

    private LoadStop finish(StepExecution execution, LoadStop outcome) {
        boolean cancelled = group.status() == TaskGroupStatus.CANCELLED;
        with.ledger().endLoad(execution, cancelled ? Ending.CANCELLED : outcome.ending());
        if (!takesMore()) {
            with.loads().delete(claim);
            return outcome;
        }
        with.loads().release(claim, outcome.rest(), outcome.failures());
        // The last error stands until a page is stored.
        if (outcome.error() != null) {
            with.loads().noteError(claim, outcome.error());
        }
        if (outcome.ending() == Ending.LOAD_FAILED) {
            with.control().pauseItself(group.key(), WaitingReason.LOAD_FAILED);
        }
        return outcome;
    }

    private boolean takesMore() {
        return group.open() && group.status() != TaskGroupStatus.CANCELLED;
    }

    private <T> T whileHeld(Supplier<T> work) {
        return requireNonNull(with.transaction().execute(status -> {
            group = with.groups().lock(group.key());
            requireHeld();
            return work.get();
        }));
    }

    private void requireHeld() {
        if (!with.loads().renew(claim)) {
            throw Problem.conflict("Another node has taken the load over.");
        }
    }
}
