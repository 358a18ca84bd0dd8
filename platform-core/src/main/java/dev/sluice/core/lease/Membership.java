package dev.sluice.core.lease;

import java.time.Duration;

/** One unbroken stay of this node in the {@code nodes} table. Its leases end with it. */
final class Membership {
    private volatile long renewedAt;
    private volatile boolean ended;

    Membership(long renewedAt) {
        this.renewedAt = renewedAt;
    }

    /** {@code sentAt} is read before the renewal is sent, so that we give up before others take over. */
    void renewed(long sentAt) {
        renewedAt = sentAt;
    }

    Duration sinceRenewal() {
        return Duration.ofNanos(System.nanoTime() - renewedAt);
    }

    boolean isCurrent() {
        return !ended && sinceRenewal().compareTo(Leases.TERM) < 0;
    }

    boolean isEnded() {
        return ended;
    }

    void end() {
        ended = true;
    }
}
