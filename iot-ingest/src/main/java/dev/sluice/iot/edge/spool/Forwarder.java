package dev.sluice.iot.edge.spool;

import dev.sluice.core.loop.Loop;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueBatchCodec;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Sends polls to the ingest streams in groups, so that no polling thread waits for Redis. While anything is spooled,
 * new polls queue behind it: alarms then see each point in order.
 */
public final class Forwarder implements Outlet, SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(Forwarder.class);
    private static final int MOST_VALUES_IN_MEMORY = 250_000;
    private static final int REPLAY_BYTES = 256 << 10;
    private static final Duration LINGER = Duration.ofMillis(5);
    private static final Duration WHILE_SPOOLING = Duration.ofMillis(250);
    /** Stops after the link pollers and before the connection to Redis. */
    public static final int PHASE = 1000;

    private final Consumer<List<ValueBatch>> target;
    private final UnaryOperator<ValueBatch> dating;
    private final Backlog backlog;
    private final Queue<ValueBatch> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waitingValues = new AtomicInteger();
    private final Loop loop = new Loop("forwarder", this::forward);
    private boolean failing;

    /** {@code target} throws if it cannot take the batches. {@code dating} puts this node's times on the installation's clock. */
    public Forwarder(
            Consumer<List<ValueBatch>> target,
            UnaryOperator<ValueBatch> dating,
            Path spoolFile,
            long capacity,
            MeterRegistry registry) {
        this.target = target;
        this.dating = dating;
        this.backlog = new Backlog(spoolFile, capacity, ValueBatchCodec::count, registry);
    }

    @Override
    public void store(List<ValueBatch> stamped, List<ValueBatch> stated) {
        target.accept(
                Stream.concat(stamped.stream().map(dating), stated.stream()).toList());
    }

    @Override
    public void offer(ValueBatch batch) {
        waiting.add(dating.apply(batch));
        if (waitingValues.addAndGet(batch.readings().size()) > MOST_VALUES_IN_MEMORY) {
            // The forwarding thread is stuck on a Redis that neither answers nor refuses.
            spool(drain());
        } else if (backlog.isEmpty()) {
            loop.wake();
        }
    }

    private Duration forward() {
        if (backlog.isEmpty()) {
            LockSupport.parkNanos(LINGER.toNanos());
            send(drain());
            return backlog.isEmpty() ? Duration.ofSeconds(1) : WHILE_SPOOLING;
        }
        spool(drain());
        return succeeds(this::replay) ? Duration.ZERO : WHILE_SPOOLING;
    }

    private void send(List<ValueBatch> batches) {
        if (!batches.isEmpty() && !(backlog.isEmpty() && succeeds(() -> target.accept(batches)))) {
            spool(batches);
        }
    }

    private void spool(List<ValueBatch> batches) {
        backlog.addOrDrop(batches.stream().map(ValueBatchCodec::encode).toList());
    }

    private void replay() {
        Map<Long, byte[]> oldest = backlog.read(0, Long.MAX_VALUE, REPLAY_BYTES);
        target.accept(Backlog.decode(oldest.values(), ValueBatchCodec::decode));
        backlog.remove(oldest.keySet());
        backlog.commit();
    }

    private boolean succeeds(Runnable delivery) {
        try {
            delivery.run();
            if (failing) {
                log.info("Redis takes values again; replaying the spool");
            }
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                log.warn("Spooling values to disk: {}", e.getMessage());
            }
            failing = true;
        }
        return !failing;
    }

    private List<ValueBatch> drain() {
        var batches = new ArrayList<ValueBatch>();
        for (ValueBatch batch = waiting.poll(); batch != null; batch = waiting.poll()) {
            waitingValues.addAndGet(-batch.readings().size());
            batches.add(batch);
        }
        return batches;
    }

    @Override
    public void start() {
        loop.start();
    }

    @Override
    public void stop() {
        loop.stop();
        send(drain());
        backlog.close();
    }

    @Override
    public boolean isRunning() {
        return loop.isRunning();
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
