package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.driver.DeviceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs planned reads, and keeps the smaller ones that it had to put in place of any that were refused or ignored. */
final class ReadPlan {

    /** A unit may refuse for a while only, as when it boots, so merging is tried again now and then. */
    private static final long FORGET_AFTER = TimeUnit.HOURS.toNanos(1);

    private final List<Read> merged;
    private final Map<Span, List<Span>> factorsByValue = new HashMap<>();
    private final Silences silences = new Silences();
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
    void run(Witness unit, Map<Span, Block> blocks) throws DeviceException {
        silences.beginPoll();
        if (System.nanoTime() - plannedAt > FORGET_AFTER && silences.isEmpty()) {
            reads = new ArrayList<>(merged);
            plannedAt = System.nanoTime();
        }
        Set<Span> outdated = new LinkedHashSet<>();
        int next = 0;
        while (next < reads.size()) {
            Read read = reads.get(next);
            Block block = fetch(unit, read);
            if (block == null) {
                reads.remove(next);
                reads.addAll(
                        next,
                        Planner.split(read).stream()
                                .filter(part -> !reads.contains(part))
                                .toList());
                continue;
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
                blocks.put(factor, requireNonNull(fetch(unit, Read.of(List.of(factor)))));
            }
        }
    }

    /** Null if smaller reads should be tried in its place. */
    private @Nullable Block fetch(Witness unit, Read read) throws DeviceException {
        Optional<String> excuse = silences.excuse(read);
        if (excuse.isPresent()) {
            return refused(excuse.get());
        }
        try {
            Optional<Block.Data> data = unit.read(read, !silences.isIgnored(read));
            if (data.isPresent()) {
                silences.noteAnswer(read);
                return data.get();
            }
            List<Read> smaller = Planner.split(read);
            silences.noteSilence(read, smaller);
            return smaller.isEmpty() ? refused(Silences.reason(read)) : null;
        } catch (ExceptionReply reply) {
            silences.noteAnswer(read);
            return reply.blamesRange() && !Planner.split(read).isEmpty() ? null : refused(reply.reason());
        } catch (DeviceException e) {
            silences.doubt();
            throw e;
        }
    }

    private static Block refused(String reason) {
        return new Block.Refused(reason, System.currentTimeMillis());
    }
}
