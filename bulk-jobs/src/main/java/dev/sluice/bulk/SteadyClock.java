package dev.sluice.bulk;

/** Epoch milliseconds that never jump, so that setting the system's clock neither stalls nor rushes a wait. */
public final class SteadyClock {

    private static final long ORIGIN = System.currentTimeMillis() - System.nanoTime() / 1_000_000;

    private SteadyClock() {}

    public static long millis() {
        return ORIGIN + System.nanoTime() / 1_000_000;
    }
}
