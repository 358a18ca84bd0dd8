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

        /** How much worker time it may have ahead of its turn. Its tenant pays that back afterwards. */
        default double headStart() {
            return 0;
        }
    }

    /** Virtual time: how much a tenant or a group has been served. */
    private static class Account {
        double finish;

        /** Returns the new present: the start of this turn, or the time from which it was allowed. */
        double charge(double present, double cost, double headStart) {
            double start = Math.max(finish, present);
            finish = start + cost;
            return Math.max(present, start - headStart);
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
                double turn = group.getValue().finish
                        - group.getKey().headStart() / group.getKey().weight();
                if (turn < least && eligible.test(group.getKey())) {
                    best = group.getKey();
                    least = turn;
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
        // A tenant that is ahead is remembered, or each tiny group would bring it a new head start.
        tenants.values().removeIf(tenant -> tenant.groups.isEmpty() && tenant.finish <= present);
        if (tenants.values().stream().allMatch(tenant -> tenant.groups.isEmpty())) {
            tenants.clear();
        }
    }

    /** Whose turn it is. The turn passes only with {@link #charge}. */
    @Nullable
    T next(Predicate<T> eligible) {
        T best = null;
        double least = Double.MAX_VALUE;
        for (TenantAccount tenant : tenants.values()) {
            T candidate = tenant.next(eligible);
            if (candidate != null && tenant.finish - candidate.headStart() < least) {
                best = candidate;
                least = tenant.finish - candidate.headStart();
            }
        }
        return best;
    }

    void charge(T group, double cost) {
        TenantAccount tenant = requireNonNull(tenants.get(group.tenant()));
        present = tenant.charge(present, cost, group.headStart());
        Account account = requireNonNull(tenant.groups.get(group));
        tenant.present = account.charge(tenant.present, cost / group.weight(), group.headStart() / group.weight());
    }
}
