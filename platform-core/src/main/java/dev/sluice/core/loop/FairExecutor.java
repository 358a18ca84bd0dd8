package dev.sluice.core.loop;

import dev.sluice.core.access.TenantId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Runs tasks on a few threads, for which tenants take turns. So a task waits for a few of another tenant's, however many that has. */
public final class FairExecutor {

    private static final class Queued {
        final Deque<Runnable> tasks = new ArrayDeque<>();
        int turns;
    }

    private final int size;
    private final Executor threads;
    private final Map<TenantId, Queued> byTenant = new HashMap<>();

    public FairExecutor(String name, int size) {
        this.size = size;
        this.threads = Executors.newFixedThreadPool(size, Threads.named(name));
    }

    public synchronized void execute(TenantId tenant, Runnable task) {
        Queued queued = byTenant.computeIfAbsent(tenant, any -> new Queued());
        queued.tasks.add(task);
        if (queued.turns < size) {
            queued.turns++;
            takeTurn(tenant, queued);
        }
    }

    private synchronized void takeTurn(TenantId tenant, Queued queued) {
        Runnable task = queued.tasks.poll();
        if (task != null) {
            threads.execute(() -> {
                try {
                    task.run();
                } finally {
                    takeTurn(tenant, queued);
                }
            });
        } else if (--queued.turns == 0) {
            byTenant.remove(tenant);
        }
    }
}
