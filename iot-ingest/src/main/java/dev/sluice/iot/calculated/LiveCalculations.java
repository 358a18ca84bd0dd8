package dev.sluice.iot.calculated;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Loop;
import dev.sluice.iot.pipeline.ingest.IngestTail;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Follows the ingest streams, and appends each result to them. After any break it starts over from history. */
final class LiveCalculations implements Loop.Step {

    private static final Duration READ_EVERY = Duration.ofMillis(100);
    private static final long SWEEP_EVERY = Duration.ofSeconds(1).toMillis();

    /** A poll can lie across two reads, so results wait for the streams' end, but not for ever. */
    private static final int MOST_READS = 4;

    private record Use(Calculation calculation, int input) {}

    private final Calculator.CalculatorServices with;
    private final Lease lease;
    private final Starts starts;
    private final LateResults late;
    private final Runnable wakeHistory;
    private final Map<Long, Starts.Request> requests = new HashMap<>();
    private final Map<Long, Calculation> running = new HashMap<>();
    private final LongObjectMap<List<Use>> uses = new LongObjectHashMap<>();
    private final Set<Calculation> busy = new LinkedHashSet<>();
    private Bindings.@Nullable Graph graph;
    private List<IngestTail.Position> positions = List.of();
    private long sweptAt;

    LiveCalculations(
            Calculator.CalculatorServices with, Lease lease, Starts starts, LateResults late, Runnable wakeHistory) {
        this.with = with;
        this.lease = lease;
        this.starts = starts;
        this.late = late;
        this.wakeHistory = wakeHistory;
    }

    @Override
    public Duration run() {
        try {
            followSettings();
            return running.isEmpty() || calculate() ? READ_EVERY : Duration.ZERO;
        } catch (RuntimeException e) {
            startOver();
            throw e;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void followSettings() {
        with.catalogs().current();
        Bindings.Graph next = with.bindings().graph();
        boolean changed = next != graph || !starts.outdated.isEmpty();
        if (changed) {
            graph = next;
            while (!starts.outdated.isEmpty()) {
                stop(starts.outdated.remove());
            }
            List.copyOf(requests.values()).stream()
                    .map(request -> request.binding)
                    .filter(binding -> !binding.equals(next.byPoint().get(binding.id())))
                    .forEach(binding -> stop(binding.id()));
            next.byPoint().values().stream()
                    .filter(binding -> !requests.containsKey(binding.id()))
                    .forEach(this::request);
            wakeHistory.run();
        }
        while (!starts.started.isEmpty()) {
            adopt(starts.started.remove());
            changed = true;
        }
        if (changed) {
            index();
        }
    }

    private void request(Binding binding) {
        var request = new Starts.Request(binding);
        requests.put(binding.id(), request);
        starts.wanted.add(request);
    }

    /** It reads again from where they were loaded. Samples that the others have seen change nothing. */
    private void adopt(Starts.Started started) {
        positions = running.isEmpty()
                ? started.positions()
                : IntStream.range(0, positions.size())
                        .mapToObj(i -> Collections.min(
                                List.of(positions.get(i), started.positions().get(i)),
                                Comparator.comparingLong(IngestTail.Position::offset)))
                        .toList();
        started.calculations().forEach((request, calculation) -> {
            if (!request.withdrawn) {
                running.put(request.binding.id(), calculation);
                busy.add(calculation);
            }
        });
    }

    private void stop(long point) {
        Optional.ofNullable(requests.remove(point)).ifPresent(request -> request.withdrawn = true);
        busy.remove(running.remove(point));
    }

    private void startOver() {
        List.copyOf(requests.keySet()).forEach(this::stop);
        graph = null;
    }

    private void index() {
        uses.clear();
        for (Calculation calculation : running.values()) {
            List<Binding.Input> inputs = calculation.binding().inputs();
            for (int i = 0; i < inputs.size(); i++) {
                uses.computeIfAbsent(inputs.get(i).id(), any -> new ArrayList<>(2))
                        .add(new Use(calculation, i));
            }
        }
    }

    /** Returns whether it has caught up. */
    private boolean calculate() {
        long now = InstallationTime.millis();
        boolean complete = false;
        for (int reads = 0; reads < MOST_READS && !complete; reads++) {
            IngestTail.Read read = with.tail().after(positions);
            if (read.gap()) {
                startOver();
                return true;
            }
            read.batches().forEach(batch -> offer(batch.readings(), now));
            positions = read.positions();
            complete = read.complete();
        }
        // Only time shows that an input has gone silent.
        boolean sweeps = complete && now - sweptAt >= SWEEP_EVERY;
        sweptAt = sweeps ? now : sweptAt;
        var results = new Results();
        for (Calculation calculation : sweeps ? running.values() : busy) {
            calculation.advance(now, result -> results.add(calculation.binding(), result));
        }
        busy.removeIf(calculation -> !calculation.isWaiting());
        results.appendTo(with.ingest(), lease);
        return complete;
    }

    private void offer(ReadingColumns readings, long now) {
        for (int i = 0; i < readings.size(); i++) {
            List<Use> readers = uses.get(readings.point(i));
            if (readers != null) {
                Sample sample = readings.samples().get(i);
                for (Use use : readers) {
                    busy.add(use.calculation());
                    if (use.calculation().offer(use.input(), sample, now)) {
                        late.note(use.calculation(), sample.at());
                    }
                }
            }
        }
    }
}
