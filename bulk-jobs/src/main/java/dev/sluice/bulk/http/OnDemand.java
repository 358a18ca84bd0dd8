package dev.sluice.bulk.http;

/** An action that takes only as many jobs as somebody is asking for. It ends a call that lasts too long by itself. */
public interface OnDemand {

    /** How many more jobs it would take now. If none, {@code whenMore} runs once that may have changed. */
    int wanted(Runnable whenMore);

    /** A job has been claimed for it. */
    void noteClaimed();

    boolean hasWorkers();
}
