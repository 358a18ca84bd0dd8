package dev.sluice.bulk.queue;

/** Redis no longer holds what the dispatcher put there, so the queues must be rebuilt. */
public final class QueueLostException extends RuntimeException {

    private static final long serialVersionUID = 1;

    QueueLostException(String message) {
        super(message);
    }
}
