package dev.sluice.core.stream;

import dev.sluice.core.access.Caller;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Bounds one kind of request that holds a connection open, so that no tenant can take them all. */
public final class Places {

    static final int PER_NODE = 4000;
    static final int PER_TENANT = 1000;

    private final String what;
    private final Map<String, Integer> byTenant = new HashMap<>();
    private int taken;

    /** {@code what} is a plural, such as "event streams". */
    public Places(String what) {
        this.what = what;
    }

    /** Returns the task that gives the place back, to be run once. */
    public synchronized Runnable take(Caller caller) {
        String tenant = Objects.toString(caller.tenantIdOrNull());
        if (byTenant.getOrDefault(tenant, 0) >= PER_TENANT) {
            throw Problem.of(429, "too-many-waiting", "A tenant has at most " + PER_TENANT + " " + what + " on a node.")
                    .retryAfter(Duration.ofSeconds(5));
        }
        if (taken >= PER_NODE) {
            throw Problem.unavailable("This node already holds " + PER_NODE + " " + what + ".");
        }
        taken++;
        byTenant.merge(tenant, 1, Integer::sum);
        return () -> release(tenant);
    }

    private synchronized void release(String tenant) {
        taken--;
        byTenant.computeIfPresent(tenant, (same, count) -> count == 1 ? null : count - 1);
    }
}
