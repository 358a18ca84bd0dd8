package dev.sluice.core.budget;

/** The present thread's place among the few requests of a tenant that run at a time. */
public final class RequestTurn {

    private static final ThreadLocal<Runnable> RELEASE = new ThreadLocal<>();

    private RequestTurn() {}

    /** {@code release} ends the turn. The request must call {@link #end} when it is over. */
    public static void begin(Runnable release) {
        RELEASE.set(release);
    }

    /** A request may also call it early, when it has only to wait. Outside a request it does nothing. */
    public static void end() {
        Runnable release = RELEASE.get();
        RELEASE.remove();
        if (release != null) {
            release.run();
        }
    }
}
