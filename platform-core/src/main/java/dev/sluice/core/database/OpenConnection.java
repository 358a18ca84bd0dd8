package dev.sluice.core.database;

import java.util.Optional;
import java.util.OptionalLong;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One connection as the watch sees it. Only the watch's thread counts its waits. */
final class OpenConnection {

    /** The server process at the other end. {@code server} differs for each server and each start of it. */
    record Backend(int pid, String server) {}

    private final long openedAt = System.nanoTime();
    private volatile @Nullable WatchedSocket socket;
    private volatile @Nullable Backend backend;
    private OptionalLong lastWait = OptionalLong.empty();
    private int looksWaiting;
    private int looksUnattended;

    void use(WatchedSocket next) {
        socket = next;
    }

    void identify(Backend found) {
        backend = found;
    }

    /** Empty while it logs in. */
    Optional<Backend> backend() {
        return Optional.ofNullable(backend);
    }

    boolean isOlderThan(OpenConnection other) {
        return openedAt - other.openedAt < 0;
    }

    boolean isClosed() {
        WatchedSocket present = socket;
        return backend != null && (present == null || present.isClosed());
    }

    /** Returns how many looks in a row have found it in the same read or write. */
    int look() {
        WatchedSocket present = socket;
        OptionalLong wait = present == null ? OptionalLong.empty() : present.presentWait();
        if (wait.isEmpty() || !wait.equals(lastWait)) {
            looksWaiting = 0;
            looksUnattended = 0;
        }
        lastWait = wait;
        return looksWaiting++;
    }

    /** Returns how often in a row the server has been found not working on the present wait. */
    int noteAttended(boolean attended) {
        looksUnattended = attended ? 0 : looksUnattended + 1;
        return looksUnattended;
    }

    /** Fails whatever waits on it. */
    void abort() {
        IOUtils.closeQuietly(socket);
    }
}
