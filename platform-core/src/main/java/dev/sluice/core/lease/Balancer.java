package dev.sluice.core.lease;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Outages;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings this node's share of one kind of lease to its quota. */
final class Balancer {
    private static final Logger log = LoggerFactory.getLogger(Balancer.class);

    private final LeaseStore store;
    private final String kind;
    private final String node;
    private final LeaseHolder holder;
    private final Heartbeat heartbeat;
    private final Executor releases;
    private final Loop loop;
    private final Map<String, Lease> held = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Void>> releasing = new ConcurrentHashMap<>();

    private volatile boolean hasRivals;
    private volatile Set<String> heldByOthers = Set.of();

    Balancer(LeaseStore store, String kind, String node, LeaseHolder holder, Heartbeat heartbeat, Executor releases) {
        this.store = store;
        this.kind = kind;
        this.node = node;
        this.holder = holder;
        this.heartbeat = heartbeat;
        this.releases = releases;
        this.loop = Loop.every("leases-" + kind, Duration.ofSeconds(1), this::balance);
    }

    Loop loop() {
        return loop;
    }

    boolean needsBothServers() {
        return holder.needsBothServers();
    }

    /** Whether another node offered to do this work, when PostgreSQL last said. */
    boolean hasRivals() {
        return hasRivals;
    }

    boolean isHeldByAnother(String key) {
        return heldByOthers.contains(key);
    }

    /** Stops at once, with no handover. */
    void abandonAll() {
        for (Lease lease : held.values()) {
            log.warn("Giving up {}: other nodes reach PostgreSQL, and this one doesn't", lease);
            lease.revoke();
            release(lease);
        }
    }

    CompletableFuture<Void> releaseAll() {
        loop.stop();
        held.values().forEach(this::release);
        return CompletableFuture.allOf(releasing.values().toArray(CompletableFuture[]::new));
    }

    private void balance() {
        releasing.values().removeIf(CompletableFuture::isDone);
        held.values().stream().filter(Lease::isLost).forEach(this::release);
        Optional<Membership> membership = heartbeat.membership();
        if (membership.isEmpty()) {
            return;
        }
        Set<String> keys = holder.keys();
        LeaseStore.Holdings holdings = store.holdings(kind);
        List<LeaseStore.Row> rows = holdings.rows();
        heldByOthers = rows.stream()
                .filter(row -> row.owner() != null && !node.equals(row.owner()))
                .map(LeaseStore.Row::key)
                .collect(Collectors.toSet());
        reconcile(keys, rows);

        Map<String, Integer> heldByNode = new HashMap<>();
        holdings.candidates().forEach(candidate -> heldByNode.put(candidate, 0));
        hasRivals = heldByNode.keySet().stream().anyMatch(candidate -> !candidate.equals(node));
        Set<String> free = new TreeSet<>(keys);
        free.removeAll(releasing.keySet());
        for (LeaseStore.Row row : rows) {
            if (row.owner() != null && keys.contains(row.key())) {
                free.remove(row.key());
                heldByNode.computeIfPresent(row.owner(), (owner, count) -> count + 1);
            }
        }
        int missing = Quota.of(node, heldByNode, keys.size()) - held.size();
        if (missing < 0) {
            held.values().stream()
                    .sorted(Comparator.comparingLong(Lease::epoch).reversed())
                    .limit(-missing)
                    .forEach(this::release);
        } else if (missing > 0 && !free.isEmpty()) {
            store.take(kind, node, free.stream().limit(missing).toList())
                    .forEach(row -> acquire(new Lease(kind, row.key(), row.epoch(), membership.get())));
        }
    }

    /** Mends each difference between what we believe we hold, what the table says and what is still wanted. */
    private void reconcile(Set<String> keys, List<LeaseStore.Row> rows) {
        Map<String, Long> ours = new HashMap<>();
        for (LeaseStore.Row row : rows) {
            if (row.owner() == null && !keys.contains(row.key())) {
                store.forget(kind, row.key());
            } else if (node.equals(row.owner())) {
                ours.put(row.key(), row.epoch());
                if (!held.containsKey(row.key()) && !releasing.containsKey(row.key())) {
                    store.free(kind, row.key(), row.epoch());
                }
            }
        }
        for (Lease lease : held.values()) {
            if (ours.getOrDefault(lease.key(), -1L) != lease.epoch()) {
                lease.revoke();
            }
            boolean outlived = holder.needsBothServers() && lease.epoch() < heartbeat.life();
            if (lease.isLost() || outlived || !keys.contains(lease.key())) {
                release(lease);
            }
        }
    }

    private void acquire(Lease lease) {
        held.put(lease.key(), lease);
        try {
            holder.acquired(lease);
        } catch (RuntimeException | LinkageError e) {
            Outages.dependency(e)
                    .ifPresentOrElse(
                            server -> log.debug("Work on {} waits for {}", lease, server),
                            () -> log.warn("Could not start work on {}", lease, e));
            release(lease);
        }
    }

    private void release(Lease lease) {
        if (!held.remove(lease.key(), lease)) {
            return;
        }
        releasing.put(
                lease.key(),
                CompletableFuture.runAsync(() -> holder.released(lease), releases)
                        // Never on the caller's thread, which must not wait for a database that is away.
                        .whenCompleteAsync(
                                (done, failure) -> {
                                    lease.revoke();
                                    store.free(kind, lease.key(), lease.epoch());
                                },
                                releases)
                        .exceptionally(failure -> {
                            log.warn("Could not hand over {} cleanly: {}", lease, failure.toString());
                            return null;
                        }));
    }
}
