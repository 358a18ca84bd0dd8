package dev.sluice.core.budget;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;

/** Something of which a node has only so much, and of which no tenant may take all. */
public final class Allowance {
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private final String type;
    private final LongFunction<String> describe;
    private final long perNode;
    private final ToLongFunction<TenantId> perTenant;
    private final Map<TenantId, Long> byTenant = new HashMap<>();
    private long total;

    /**
     * @param type of the problem that a tenant gets at its limit
     * @param describe words an amount, such as "1000 event streams"
     */
    public Allowance(String type, LongFunction<String> describe, long perNode, ToLongFunction<TenantId> perTenant) {
        this.type = type;
        this.describe = describe;
        this.perNode = perNode;
        this.perTenant = perTenant;
    }

    /** For requests that hold a connection open. {@code what} is a plural, such as "event streams". */
    public static Allowance ofConnections(String what) {
        return new Allowance("too-many-waiting", count -> count + " " + what, 4000, tenant -> 1000);
    }

    /** A claim that holds nothing yet. */
    public Claim claim(TenantId tenant) {
        return new Claim(tenant, perTenant.applyAsLong(tenant));
    }

    /** A claim on one, or a 429 or 503. */
    public Claim takeOne(TenantId tenant) {
        Claim claim = claim(tenant);
        claim.resize(1);
        return claim;
    }

    public long perNode() {
        return perNode;
    }

    public long limitOf(TenantId tenant) {
        return perTenant.applyAsLong(tenant);
    }

    public synchronized long total() {
        return total;
    }

    public synchronized long heldBy(TenantId tenant) {
        return byTenant.getOrDefault(tenant, 0L);
    }

    /** How much more the tenant may take. */
    public long room(TenantId tenant) {
        return room(tenant, limitOf(tenant));
    }

    /** For a holder that keeps its own count. It takes or gives back, whatever the limits. */
    public synchronized void add(TenantId tenant, long amount) {
        total += amount;
        byTenant.merge(tenant, amount, Long::sum);
        byTenant.remove(tenant, 0L);
        if (amount < 0) {
            notifyAll();
        }
    }

    /** What to answer when the tenant can't have what would take it to {@code wanted}. */
    public Problem refusal(TenantId tenant, long wanted) {
        return refusal(wanted, limitOf(tenant));
    }

    private Problem refusal(long wanted, long limit) {
        return wanted > limit
                ? Problem.of(429, type, "A tenant has at most " + describe.apply(limit) + " on a node.")
                        .retryAfter(RETRY_AFTER)
                : Problem.unavailable("This node has only " + describe.apply(perNode) + ", and no room for more.");
    }

    private synchronized long room(TenantId tenant, long limit) {
        return Math.min(limit - heldBy(tenant), perNode - total);
    }

    /** One holder's part. Closing it twice does no harm. */
    public final class Claim implements AutoCloseable {
        private final TenantId tenant;
        private final long limit;
        private long size;

        private Claim(TenantId tenant, long limit) {
            this.tenant = tenant;
            this.limit = limit;
        }

        /** A refusal also gives back what was held, so that of two claims that grow side by side one gets through. */
        public void resize(long wanted) {
            synchronized (Allowance.this) {
                if (wanted > size && wanted - size > room(tenant, limit)) {
                    Problem refusal = refusal(heldBy(tenant) - size + wanted, limit);
                    force(0);
                    throw refusal;
                }
                force(wanted);
            }
        }

        /** Grows if there is any room at all, so that something larger than the limit has its turn too. */
        public boolean growIfAnyRoom(long more) {
            synchronized (Allowance.this) {
                boolean hasRoom = room(tenant, limit) > 0;
                force(hasRoom ? size + more : size);
                return hasRoom;
            }
        }

        /** Waits until there is any room, and otherwise throws the refusal. */
        public void awaitRoom(Duration patience) throws InterruptedException {
            long deadline = System.nanoTime() + patience.toNanos();
            synchronized (Allowance.this) {
                while (room(tenant, limit) <= 0) {
                    long left = deadline - System.nanoTime();
                    if (left <= 0) {
                        throw refusal(heldBy(tenant) + 1, limit);
                    }
                    TimeUnit.NANOSECONDS.timedWait(Allowance.this, left);
                }
            }
        }

        /** Waits until there is any room, and takes the amount. */
        public void awaitAndTake(long amount, Duration patience) throws InterruptedException {
            synchronized (Allowance.this) {
                awaitRoom(patience);
                force(amount);
            }
        }

        /** For what is already held, whatever the limits. */
        public void force(long held) {
            synchronized (Allowance.this) {
                add(tenant, held - size);
                size = held;
            }
        }

        public long size() {
            synchronized (Allowance.this) {
                return size;
            }
        }

        public long limit() {
            return limit;
        }

        @Override
        public void close() {
            force(0);
        }
    }
}
