package dev.sluice.iot.edge;

import dev.sluice.core.loop.Loop;
import dev.sluice.iot.edge.spool.Backlog;
import dev.sluice.iot.edge.spool.Forwarder;
import dev.sluice.iot.edge.spool.Outlet;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;

/** Dates an edge's values and puts them on disk, where they stay until the centre has accepted them. */
final class EdgeOutlet implements Outlet, SmartLifecycle {
    /** What a power cut can lose. Shorter would wear the disk, and pack worse. */
    private static final Duration SAVE_EVERY = Duration.ofMillis(400);

    private static final int MOST_VALUES_IN_MEMORY = 50_000;

    private final EdgeClock clock;
    private final Backlog backlog;
    private final ParcelSender sender;
    private final Queue<ValueBatch> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waitingValues = new AtomicInteger();
    private final Loop loop = Loop.every("spool", SAVE_EVERY, this::save);

    EdgeOutlet(EdgeClock clock, Backlog backlog, ParcelSender sender) {
        this.clock = clock;
        this.backlog = backlog;
        this.sender = sender;
    }

    @Override
    public void offer(ValueBatch polled) {
        waiting.add(steady(polled));
        if (waitingValues.addAndGet(polled.readings().size()) > MOST_VALUES_IN_MEMORY) {
            save();
        }
    }

    @Override
    public void store(List<ValueBatch> stamped, List<ValueBatch> stated) {
        List<byte[]> own = pack(stamped.stream().map(this::steady).toList());
        backlog.add(Stream.concat(own.stream(), SpooledParcel.pack(stated, 0, 0).stream())
                .toList());
    }

    private synchronized void save() {
        List<ValueBatch> batches =
                Stream.generate(waiting::poll).takeWhile(Objects::nonNull).toList();
        waitingValues.addAndGet(
                -batches.stream().mapToInt(batch -> batch.readings().size()).sum());
        backlog.addOrDrop(pack(batches));
        sender.wake();
    }

    private List<byte[]> pack(List<ValueBatch> batches) {
        Boot boot = clock.current();
        return boot.offset() == null
                ? SpooledParcel.pack(batches, boot.number(), 0)
                : SpooledParcel.pack(batches, 0, boot.offset());
    }

    private ValueBatch steady(ValueBatch batch) {
        return batch.retimed(clock::steadyOf);
    }

    @Override
    public void start() {
        loop.start();
        sender.start();
    }

    @Override
    public void stop() {
        loop.stop();
        save();
        sender.stop();
    }

    @Override
    public boolean isRunning() {
        return loop.isRunning();
    }

    @Override
    public int getPhase() {
        return Forwarder.PHASE;
    }
}
