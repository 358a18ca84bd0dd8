package dev.sluice.app.admission;

import dev.sluice.core.budget.Allowance;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Times how long one request's threads wait for its client, and ends a transfer that only trickles. */
final class ClientPace {
    private static final long MILLIS_FOR_A_BYTE = 1;
    private static final long SMALL_REPLY = 64 * 1024;

    /** About the most that a route keeps while its reply is being read. */
    private static final long HELD_FOR_A_LARGE_REPLY = 4 << 20;

    private static final Duration PATIENCE_FOR_MEMORY = Duration.ofSeconds(5);

    @FunctionalInterface
    interface Transfer {
        /** Returns the number of bytes moved, or -1 at the end. */
        int run() throws IOException;
    }

    private final Duration grace;
    private final Allowance.Claim replyMemory;
    private final boolean mayWaitForMemory;
    private volatile @Nullable Thread owner;
    private Turns.@Nullable Turn turn;
    private long waitedNanos;
    private long moved;
    private long written;

    ClientPace(Duration grace, Allowance.Claim replyMemory, boolean mayWaitForMemory) {
        this.grace = grace;
        this.replyMemory = replyMemory;
        this.mayWaitForMemory = mayWaitForMemory;
    }

    /** Other threads, such as an event stream's, pass through untimed. */
    void enter(Turns.@Nullable Turn held) {
        turn = held;
        owner = Thread.currentThread();
    }

    void leave() {
        owner = null;
        replyMemory.close();
    }

    int read(Transfer transfer) throws IOException {
        if (isTooSlow()) {
            throw tooSlow();
        }
        try {
            return timed(transfer);
        } catch (IOException e) {
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException) {
                throw tooSlow();
            }
            throw e;
        }
    }

    void write(int bytes, Transfer transfer) throws IOException {
        if (!Thread.currentThread().equals(owner)) {
            transfer.run();
            return;
        }
        written += bytes;
        if (written <= SMALL_REPLY) {
            // It fits the socket's buffer. The turn is kept until the reply's memory is on the books.
            transfer.run();
            return;
        }
        if (isTooSlow()) {
            // After an IOException the container would end the reply in good order, and it would look whole.
            throw Problem.of(408, "too-slow", "The client reads too slowly.");
        }
        if (replyMemory.size() == 0) {
            takeReplyMemory();
        }
        timed(transfer);
    }

    /** Downloads that were admitted together could otherwise take the tenant far past its share. */
    private void takeReplyMemory() {
        if (!mayWaitForMemory) {
            replyMemory.force(HELD_FOR_A_LARGE_REPLY);
            return;
        }
        try {
            replyMemory.awaitAndTake(HELD_FOR_A_LARGE_REPLY, PATIENCE_FOR_MEMORY);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for memory", e);
        } catch (Problem refusal) {
            // If nothing has been sent yet, the refusal takes the reply's place.
            written = 0;
            throw refusal;
        }
    }

    private int timed(Transfer transfer) throws IOException {
        if (!Thread.currentThread().equals(owner)) {
            return transfer.run();
        }
        Optional<Turns.Turn> held = Optional.ofNullable(turn);
        held.ifPresent(Turns.Turn::close);
        long started = System.nanoTime();
        int bytes = transfer.run();
        waitedNanos += System.nanoTime() - started;
        moved += Math.max(bytes, 0);
        held.ifPresent(ClientPace::resume);
        return bytes;
    }

    /** A request that is under way goes on, with its turn or without. */
    private static void resume(Turns.Turn turn) {
        try {
            turn.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isTooSlow() {
        return waitedNanos / 1_000_000 > grace.toMillis() + moved * MILLIS_FOR_A_BYTE;
    }

    private Problem tooSlow() {
        return Problem.of(
                408,
                "too-slow",
                "The body came too slowly, and nothing was stored. Sluice waits " + Durations.format(grace)
                        + " for it, and a second more for each 1,000 bytes.");
    }
}
