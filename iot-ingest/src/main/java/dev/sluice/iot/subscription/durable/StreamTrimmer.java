package dev.sluice.iot.subscription.durable;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.RedisMemory;
import dev.sluice.core.retention.DeletionLog;
import dev.sluice.core.retention.RetentionClock;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.subscription.Subscriptions;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Holds each subscription's stream to its retention and its backlog limit, and each tenant's streams to its quota. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class StreamTrimmer {
    static final long UNKNOWN_GROUP = -1;

    private static final RedisScript<?> TRIM = SubscriptionScripts.script("losses", "trim");

    /** A stream that grows is trimmed each second, and a quiet one this often. */
    private static final Duration ROUND = Duration.ofSeconds(10);

    /** The rest of the quota is for what arrives before the archive has it. */
    private static final double KEPT_OF_QUOTA = 0.75;

    /** Which entries may leave Redis for the archive. Readers of Redis miss those that their group still needed. */
    private enum Reach {
        UNNEEDED,
        UNREAD,
        PENDING
    }

    private final SubscriptionScripts scripts;
    private final Subscriptions subscriptions;
    private final CommittedGroups committed;
    private final RedisQuota quota;
    private final RedisMemory redis;
    private final RetentionClock retention;
    private final DeletionLog deletions;
    private final Set<SubscriptionId> grown = ConcurrentHashMap.newKeySet();
    private final Map<SubscriptionId, Long> sizes = new HashMap<>();
    private Map<TenantId, Long> used = Map.of();
    private long lastRound = System.nanoTime() - ROUND.toNanos();

    StreamTrimmer(
            SubscriptionScripts scripts,
            Subscriptions subscriptions,
            CommittedGroups committed,
            RedisQuota quota,
            RedisMemory redis,
            RetentionClock retention,
            DeletionLog deletions) {
        this.scripts = scripts;
        this.subscriptions = subscriptions;
        this.committed = committed;
        this.quota = quota;
        this.redis = redis;
        this.retention = retention;
        this.deletions = deletions;
    }

    void grew(SubscriptionId subscription) {
        grown.add(subscription);
    }

    @Bean
    Loop streamTrimming() {
        return Loop.every("stream-trimmer", Duration.ofSeconds(1), this::trimDue);
    }

    private void trimDue() {
        SubscriptionIndex index = subscriptions.current();
        boolean isRound = System.nanoTime() - lastRound >= ROUND.toNanos();
        if (isRound) {
            lastRound = System.nanoTime();
            index.all().forEach(subscription -> grown.add(subscription.id()));
            sizes.keySet().removeIf(id -> index.byId(id) == null);
        }
        List<SubscriptionId> due = List.copyOf(grown);
        due.forEach(grown::remove);
        Map<TenantId, Long> before = used;
        try {
            Loop.forEach(
                    due, id -> Optional.ofNullable(index.byId(id)).ifPresent(found -> trim(found, 0, Reach.UNNEEDED)));
        } finally {
            used = byTenant(index);
            used.forEach((tenant, bytes) -> makeRoom(tenant, bytes, index));
            used = byTenant(index);
            if (isRound || !used.equals(before)) {
                quota.report(used);
            }
        }
    }

    /** When Redis is nearly full, the tenant that takes most gives up half, whatever its quota. */
    private void makeRoom(TenantId tenant, long bytes, SubscriptionIndex index) {
        boolean mustYield = redis.isNearlyFull() && bytes == Collections.max(used.values());
        long excess = Math.max(bytes - (long) (quota.limitOf(tenant) * KEPT_OF_QUOTA), mustYield ? bytes / 2 : 0);
        if (excess <= 0) {
            return;
        }
        List<Subscription> largestFirst = index.of(tenant).stream()
                .sorted(Comparator.comparingLong(subscription -> -sizes.getOrDefault(subscription.id(), 0L)))
                .toList();
        for (Reach reach : mustYield || isCrowded(tenant)
                ? EnumSet.allOf(Reach.class)
                : EnumSet.of(Reach.UNNEEDED, Reach.UNREAD)) {
            for (Subscription subscription : largestFirst) {
                excess -= excess > 0 ? trim(subscription, excess, reach) : 0;
            }
        }
    }

    /** Returns the bytes that it freed. */
    private long trim(Subscription subscription, long bytes, Reach reach) {
        long freed = 0;
        Lua.Row reply;
        do {
            reply = trimOnce(subscription, bytes - freed, reach).orElse(null);
            if (reply == null) {
                grew(subscription.id());
                return freed;
            }
            freed += reply.number(1);
            deletions.add("entries of subscriptions' streams", reply.number(3));
        } while (reply.number(0) == 1);
        sizes.put(subscription.id(), reply.number(2));
        return freed;
    }

    /** Empty if Redis has a group that may be one of the subscription's, and PostgreSQL can't tell yet. */
    private Optional<Lua.Row> trimOnce(Subscription subscription, long bytes, Reach reach) {
        Lua.Row reply = run(subscription, bytes, reach, subscription.groups().keySet(), "cached");
        return reply.number(0) == UNKNOWN_GROUP
                ? committed.with(subscription.id(), groups -> run(subscription, bytes, reach, groups, "fresh"))
                : Optional.of(reply);
    }

    private Lua.Row run(
            Subscription subscription, long bytes, Reach reach, Collection<String> groups, String freshness) {
        return scripts.run(
                TRIM,
                subscription.id(),
                groups,
                List.of(
                        Math.max(
                                0,
                                retention.redisMillis()
                                        - subscription.retention().toMillis()),
                        subscription.maxBacklog(),
                        bytes,
                        WireNames.of(reach),
                        isCrowded(subscription.tenant().id()) ? 1 : 0,
                        freshness));
    }

    private boolean isCrowded(TenantId tenant) {
        return used.getOrDefault(tenant, 0L) > quota.limitOf(tenant);
    }

    private Map<TenantId, Long> byTenant(SubscriptionIndex index) {
        return index.all().stream()
                .collect(Collectors.groupingBy(
                        subscription -> subscription.tenant().id(),
                        Collectors.summingLong(subscription -> sizes.getOrDefault(subscription.id(), 0L))));
    }
}
