package dev.sluice.bulk;

/** Time since the epoch that never jumps, so that setting the system's clock neither stalls nor rushes a wait. */
@FunctionalInterface
public interface SteadyClock {

    SteadyClock SYSTEM = system();

    long nanos();

    default long millis() {
        return nanos() / 1_000_000;
    }

    private static SteadyClock system() {
        long origin = System.currentTimeMillis() * 1_000_000 - System.nanoTime();
        return () -> origin + System.nanoTime();
    }
}
