package dev.sluice.core.lease;

import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Keeps this node's row alive and removes those of dead nodes. */
final class Heartbeat implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Heartbeat.class);

    private final LeaseStore store;
    private final String node;
    private volatile @Nullable Membership membership;
    private volatile long life;
    private long steadySince = System.nanoTime() - Leases.TERM.toNanos();

    Heartbeat(LeaseStore store, String node) {
        this.store = store;
        this.node = node;
    }

    Optional<Membership> membership() {
        return Optional.ofNullable(membership).filter(Membership::isCurrent);
    }

    /** How long it has been since PostgreSQL took a beat. Empty if it never has. */
    Optional<Duration> silence() {
        return Optional.ofNullable(membership).map(Membership::sinceRenewal);
    }

    /** The lowest epoch of the database's present life. */
    long life() {
        return life;
    }

    /** Returns whether a node came or went, or the database began a new life. */
    synchronized boolean beat(Set<String> leaseKinds) {

        long sentAt = System.nanoTime();
        Membership current = membership;
        if (current == null || current.isEnded()) {
            store.join(node, leaseKinds);
            membership = new Membership(sentAt);
            return true;
        }
        Optional<Long> found = store.renew(node, leaseKinds);
        if (current.sinceRenewal().compareTo(Leases.TERM.dividedBy(2)) > 0) {
            steadySince = System.nanoTime();
        }
        if (found.isEmpty()) {
            log.warn("This node was silent for more than {} s, and its leases were taken", Leases.TERM.toSeconds());
            current.end();
            return true;
        }
        current.renewed(sentAt);
        boolean reborn = found.get() != life;
        if (reborn && life != 0) {
            steadySince = System.nanoTime();
        }
        life = found.get();
        return removeDeadNodes() || reborn;
    }

    /** What silenced us may have silenced the others, so after an outage they get one term to renew. */
    private boolean removeDeadNodes() {
        return System.nanoTime() - steadySince >= Leases.TERM.toNanos() && store.removeDeadNodes();
    }

    @Override
    public synchronized void close() {
        try {
            Membership current = membership;
            if (current != null) {
                current.end();
                store.leave(node);
            }
        } catch (DataAccessException | Problem e) {
            log.warn("This node could not sign off, so its leases will expire instead: {}", e.getMessage());
        }
    }
}
