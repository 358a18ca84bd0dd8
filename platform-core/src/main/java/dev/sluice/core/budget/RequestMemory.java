package dev.sluice.core.budget;

import dev.sluice.core.problem.Problem;

/** What the present thread's request holds until it ends. Outside a request nothing is counted. */
public final class RequestMemory implements AutoCloseable {
    /** An ordinary request stays below this, and is never refused. Larger ones draw in steps of it. */
    private static final long STEP = 64 * 1024;

    private static final ThreadLocal<RequestMemory> CURRENT = new ThreadLocal<>();

    private final Allowance.Claim claim;
    private long held;
    private long covered = STEP;

    private RequestMemory(Allowance.Claim claim) {
        this.claim = claim;
    }

    public static RequestMemory open(Allowance.Claim claim) {
        var memory = new RequestMemory(claim);
        CURRENT.set(memory);
        return memory;
    }

    /** Throws a 429 or 503 if there is no room now, and a 413 if there never could be. */
    public static void hold(long bytes) {
        RequestMemory memory = CURRENT.get();
        if (memory != null) {
            memory.growTo(memory.held + bytes);
        }
    }

    /** For a request that streams, and so holds only its largest piece. */
    public static void holdAtLeast(long bytes) {
        RequestMemory memory = CURRENT.get();
        if (memory != null) {
            memory.growTo(Math.max(memory.held, bytes));
        }
    }

    private void growTo(long bytes) {
        held = bytes;
        if (held <= covered) {
            return;
        }
        covered = held + STEP;
        if (covered > claim.limit()) {
            throw Problem.tooLarge(
                    "This request needs more than the " + (claim.limit() >> 20)
                            + " MB of memory that a tenant has for requests on this node. Split it, or give the node a larger heap.");
        }
        claim.resize(covered);
    }

    @Override
    public void close() {
        CURRENT.remove();
        claim.close();
    }
}
