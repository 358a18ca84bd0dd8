package dev.sluice.iot.history.counter;

/** Takes what a counter counted, and what happened to it. Each stretch is after {@code from}, up to and including {@code to}. */
public interface Ledger {
    /** {@code reading} is the larger of the two that {@code amount} is the difference of, or 0 if they are exact. */
    void count(long from, long to, double amount, double reading);

    void strays(long from, long to);

    void restart(long at);

    void uncountedJump(long at);

    void doubt(long from, long to);
}
