package dev.sluice.iot.driver.modbus;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The reads that a unit ignores. Each costs timeouts, so only a few are tried in any one poll. */
final class Silences {

    private static final long RETRY_EVERY = TimeUnit.SECONDS.toNanos(30);
    private static final int SEARCHED_IN_A_POLL = 3;

    /** The one that has waited longest comes first. */
    private final Set<Read> ignored = new LinkedHashSet<>();

    private final Set<Read> suspects = new HashSet<>();
    private long retryAt;
    private int searched;

    void beginPoll() {
        searched = 0;
    }

    /** Why the read is left out of this poll, if it is. */
    Optional<String> excuse(Read read) {
        if (ignored.contains(read)) {
            boolean due = System.nanoTime() - retryAt >= 0
                    && ignored.iterator().next().equals(read);
            return due ? Optional.empty() : Optional.of(reason(read));
        }
        return suspects.contains(read) && searched >= SEARCHED_IN_A_POLL
                ? Optional.of("not read yet: the unit ignores an address near this one")
                : Optional.empty();
    }

    boolean isIgnored(Read read) {
        return ignored.contains(read);
    }

    boolean isEmpty() {
        return ignored.isEmpty() && suspects.isEmpty();
    }

    void noteAnswer(Read read) {
        if (!isEmpty()) {
            suspects.remove(read);
            ignored.remove(read);
        }
    }

    /** {@code parts} are to be tried in its place. With none, it is a single value. */
    void noteSilence(Read read, List<Read> parts) {
        searched++;
        noteAnswer(read);
        suspects.addAll(parts);
        if (parts.isEmpty()) {
            ignored.add(read);
            retryAt = System.nanoTime() + RETRY_EVERY;
        }
    }

    /** For when the unit as a whole is silent, which says nothing about its addresses. */
    void doubt() {
        suspects.addAll(ignored);
        ignored.clear();
    }

    static String reason(Read read) {
        return "no reply for %s %d, although the unit answers for other addresses"
                .formatted(read.table(), read.start());
    }
}
