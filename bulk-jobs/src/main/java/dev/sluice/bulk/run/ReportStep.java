package dev.sluice.bulk.run;

import org.springframework.batch.core.step.AbstractStep;
import org.springframework.batch.core.step.StepExecution;

/** Closes the group and puts its webhook in the outbox. Running it twice changes nothing. */
final class ReportStep extends AbstractStep {

    private final Run run;
    private final GroupJobs parts;

    ReportStep(Run run, GroupJobs parts) {
        super(parts.repository());
        setName("report");
        this.run = run;
        this.parts = parts;
    }

    @Override
    protected void doExecute(StepExecution step) {
        parts.ledger().fenced(run.lease, () -> parts.closing().close(run.group.key()));
        step.incrementCommitCount();
    }
}
