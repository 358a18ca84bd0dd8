package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Start-time fair queueing on two levels: tenants get equal worker time, and a tenant's groups share its time by
 * weight. Whoever has been idle starts at the present, so a newcomer is served at once and can't have saved up.
 */
final class FairOrder<T extends FairOrder.Contender> {

    interface Contender {
        TenantId tenant();

        int weight();
    }

    /** Virtual time: how much a tenant or a group has been served. */
    private static class Account {
        double finish;

        /** Returns the start of this turn, which is the new present. */
        double charge(double present, double cost) {
            double start = Math.max(finish, present);
            finish = start + cost;
            return start;
        }
    }

    private final class TenantAccount extends Account {
        final Map<T, Account> groups = new LinkedHashMap<>();
        double present;

        @Nullable
        T next(Predicate<T> eligible) {
            T best = null;
            double least = Double.MAX_VALUE;
            for (Map.Entry<T, Account> group : groups.entrySet()) {
                if (group.getValue().finish < least && eligible.test(group.getKey())) {
                    best = group.getKey();
                    least = group.getValue().finish;
                }
            }
            return best;
        }
    }

    private final Map<TenantId, TenantAccount> tenants = new LinkedHashMap<>();
    private double present;

    void add(T group) {
        tenants.computeIfAbsent(group.tenant(), id -> new TenantAccount())
                .groups
                .put(group, new Account());
    }

    void remove(T group) {
        requireNonNull(tenants.get(group.tenant())).groups.remove(group);
        tenants.values().removeIf(tenant -> tenant.groups.isEmpty());
    }

    /** Whose turn it is. The turn passes only with {@link #charge}. */
    @Nullable
    T next(Predicate<T> eligible) {
        T best = null;
        double least = Double.MAX_VALUE;
        for (TenantAccount tenant : tenants.values()) {
            T candidate = tenant.finish < least ? tenant.next(eligible) : null;
            if (candidate != null) {
                best = candidate;
                least = tenant.finish;
            }
        }
        return best;
    }

    void charge(T group, double cost) {
        TenantAccount tenant = requireNonNull(tenants.get(group.tenant()));
        present = tenant.charge(present, cost);
        tenant.present = requireNonNull(tenant.groups.get(group)).charge(tenant.present, cost / group.weight());
    }
}
