package dev.sluice.bulk.execution;

import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;

/** Why a slice or an execution has ended, in Spring Batch's terms. */
public enum Ending {
    COMPLETED(BatchStatus.COMPLETED, "COMPLETED", ""),
    PAUSED(BatchStatus.STOPPED, "STOPPED", "The group was paused."),
    OUTSIDE_WINDOW(BatchStatus.STOPPED, "STOPPED", "The group's window closed, and it goes on when that opens."),
    CANCELLED(BatchStatus.STOPPED, "CANCELLED", "The group was cancelled."),
    HANDED_OVER(BatchStatus.STOPPED, "STOPPED", "The partition handed this over, and the work goes on."),
    LOST(BatchStatus.FAILED, "FAILED", "The node that ran this stopped or lost the partition."),
    LOAD_WAITS(BatchStatus.STOPPED, "STOPPED", "The load goes on from here later."),
    LOAD_FAILED(BatchStatus.FAILED, "FAILED", "The load failed."),
    NO_JOBS(BatchStatus.FAILED, "FAILED", "Items are pending, but no job was found for them. The group was paused.");

    final BatchStatus status;
    private final String code;
    private final String message;

    Ending(BatchStatus status, String code, String message) {
        this.status = status;
        this.code = code;
        this.message = message;
    }

    ExitStatus exitStatus() {
        return new ExitStatus(code, message);
    }
}
