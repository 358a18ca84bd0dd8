package dev.sluice.bulk.group;

public enum TaskGroupStatus {
    SCHEDULED,
    QUEUED,
    RUNNING,
    PAUSED,
    COMPLETED,
    CANCELLED;

    /** Whether the group's items should be attempted now. */
    public boolean isRunnable() {
        return this == QUEUED || this == RUNNING;
    }
}
