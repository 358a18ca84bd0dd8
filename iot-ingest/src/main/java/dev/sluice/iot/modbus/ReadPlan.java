package dev.sluice.iot.modbus;

import dev.sluice.iot.driver.DeviceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs planned reads, and keeps the smaller ones that it had to put in place of any that were refused. */
final class ReadPlan {

    /** A unit may refuse for a while only, as when it boots, so merging is tried again now and then. */
    private static final long FORGET_AFTER = TimeUnit.HOURS.toNanos(1);

    private final List<Read> merged;
    private List<Read> reads = new ArrayList<>();
    private long plannedAt = System.nanoTime();

    ReadPlan(Collection<Span> wanted, ReadLimits limits) {
        merged = Planner.plan(wanted, limits);
        reads.addAll(merged);
    }

    /** Fills {@code blocks} as replies come, so that it holds what was read before any failure. */
    void run(Unit unit, Map<Span, Block> blocks) throws DeviceException {
        if (System.nanoTime() - plannedAt > FORGET_AFTER) {
            reads = new ArrayList<>(merged);
            plannedAt = System.nanoTime();
        }
        int next = 0;
        while (next < reads.size()) {
            Read read = reads.get(next);
            Block block;
            try {
                block = unit.read(read.table(), read.start(), read.count());
            } catch (ExceptionReply reply) {
                List<Read> smaller = reply.blamesRange() ? Planner.split(read) : List.of();
                if (!smaller.isEmpty()) {
                    reads.remove(next);
                    reads.addAll(
                            next,
                            smaller.stream()
                                    .filter(part -> !reads.contains(part))
                                    .toList());
                    continue;
                }
                block = new Block.Refused(reply.reason(), System.currentTimeMillis());
            }
            for (Span span : read.spans()) {
                blocks.put(span, block);
            }
            next++;
        }
    }
}
