package dev.sluice.iot.modbus;

import dev.sluice.iot.driver.DeviceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Runs planned reads, and keeps the smaller ones that it had to put in place of any that were refused. */
final class ReadPlan {

    /** A unit may refuse for a while only, as when it boots, so merging is tried again now and then. */
    private static final long FORGET_AFTER = TimeUnit.HOURS.toNanos(1);

    private final List<Read> merged;
    private final Map<Span, List<Span>> factorsByValue = new HashMap<>();
    private List<Read> reads = new ArrayList<>();
    private long plannedAt = System.nanoTime();

    ReadPlan(Collection<Span> wanted, ReadLimits limits) {
        merged = Planner.plan(wanted, limits);
        reads.addAll(merged);
        for (Span span : wanted) {
            if (!span.parts().isEmpty()) {
                factorsByValue
                        .computeIfAbsent(span.parts().get(0), value -> new ArrayList<>())
                        .add(span.parts().get(1));
            }
        }
    }

    /**
     * Fills {@code blocks} as replies come, so that it holds what was read before any failure. No scale factor in it
     * is older than its value: one that moved in between would put the value out by a power of ten, unnoticed.
     */
    void run(Unit unit, Map<Span, Block> blocks) throws DeviceException {
        if (System.nanoTime() - plannedAt > FORGET_AFTER) {
            reads = new ArrayList<>(merged);
            plannedAt = System.nanoTime();
        }
        Set<Span> outdated = new LinkedHashSet<>();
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
                for (Span factor : factorsByValue.getOrDefault(span, List.of())) {
                    if (blocks.remove(factor) != null) {
                        outdated.add(factor);
                    }
                }
            }
            for (Span span : read.spans()) {
                blocks.put(span, block);
            }
            next++;
        }
        for (Span factor : outdated) {
            if (!blocks.containsKey(factor)) {
                blocks.put(factor, readAlone(unit, factor));
            }
        }
    }

    private static Block readAlone(Unit unit, Span span) throws DeviceException {
        try {
            return unit.read(span.table(), span.start(), span.count());
        } catch (ExceptionReply reply) {
            return new Block.Refused(reply.reason(), System.currentTimeMillis());
        }
    }
}
