package dev.sluice.bulk.group;

/** What keeps a group from going faster, other than a shortage of workers, or why it has paused itself. */
public enum WaitingReason {
    RATE_LIMIT,
    CONCURRENCY_LIMIT,
    RETRY_AFTER,
    TARGET_DOWN,
    RESOURCE_PAUSED,
    QUEUED,
    RETRYING,
    CREDENTIALS_REFUSED,
    TOO_MANY_FAILURES,
    RESTORED,
    QUOTA,
    OUTSIDE_WINDOW,
    NO_WORKER,
    LOADING,
    EARLIER_GROUP,
    LOAD_FAILED
}
