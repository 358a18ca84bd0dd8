package dev.sluice.core.lease;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.database.Connections;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import java.lang.management.ManagementFactory;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps this node's row alive and removes those of dead nodes, on a connection that load can't take away. */
final class Heartbeat implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Heartbeat.class);

    private final HikariDataSource connection;
    private final JdbcClient jdbc;
    private final String node;
    private final String[] roles;
    private volatile @Nullable Membership membership;
    private volatile long life;
    private long steadySince = System.nanoTime() - Leases.TERM.toNanos();

    Heartbeat(HikariDataSource pool, String node, Set<Role> roles) {
        this.node = node;
        this.roles = roles.stream().sorted().map(WireNames::of).toArray(String[]::new);
        connection = Connections.of(pool).impatient(Duration.ofSeconds(3)).reserve("leases", Duration.ofSeconds(1));
        jdbc = JdbcClient.create(connection);
        connection.setConnectionInitSql("SET synchronous_commit = off; SET lock_timeout = '1s'");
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
        String[] kinds = leaseKinds.toArray(String[]::new);
        long sentAt = System.nanoTime();
        Membership current = membership;
        if (current == null || current.isEnded()) {
            jdbc.sql("INSERT INTO nodes VALUES (?, ?, ?, ?, now()) ON CONFLICT (id) DO UPDATE SET seen_at = now()")
                    .params(
                            node,
                            roles,
                            kinds,
                            new Timestamp(ManagementFactory.getRuntimeMXBean().getStartTime()))
                    .update();
            membership = new Membership(sentAt);
            return true;
        }
        Optional<Long> found = jdbc.sql(
                        "UPDATE nodes SET seen_at = now(), lease_kinds = ? WHERE id = ? RETURNING (SELECT first_id FROM database_life)")
                .params(kinds, node)
                .query(Long.class)
                .optional();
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
        return System.nanoTime() - steadySince >= Leases.TERM.toNanos()
                && jdbc.sql(
                                        "DELETE FROM nodes WHERE greatest(seen_at, pg_postmaster_start_time()) < now() - make_interval(secs => ?)")
                                .param(Leases.TERM.toSeconds())
                                .update()
                        > 0;
    }

    @Override
    public synchronized void close() {
        try (connection) {
            Membership current = membership;
            if (current != null) {
                current.end();
                jdbc.sql("DELETE FROM nodes WHERE id = ?").param(node).update();
            }
        } catch (DataAccessException e) {
            log.warn("This node could not sign off, so its leases will expire instead: {}", e.getMessage());
        }
    }
}
