package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.pipeline.ingest.IngestTail;
import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Loads calculations from history on one thread, so that another can go on from their last results. */
final class Starts {

    /** A start takes in this much by itself. Results that are missing from before that follow as late ones. */
    private static final long CATCH_UP = Duration.ofMinutes(2).toMillis();

    /** A new point also takes what was measured just before it was started, and so perhaps after it was saved. */
    private static final long JUST_BEFORE = Duration.ofSeconds(10).toMillis();

    private static final int INPUTS_AT_ONCE = 500;
    private static final long TURN_MILLIS = 5000;

    /** A wish for a start. Only its identity counts, since a point may be asked for again before the first answer has come. */
    static final class Request {
        final Binding binding;
        volatile boolean withdrawn;

        Request(Binding binding) {
            this.binding = binding;
        }
    }

    /** They have seen at least what the shards held up to {@code positions}. */
    record Started(Map<Request, Calculation> calculations, List<IngestTail.Position> positions) {}

    final Queue<Request> wanted = new ConcurrentLinkedQueue<>();
    final Queue<Started> started = new ConcurrentLinkedQueue<>();

    /** The ids of running points whose memory of their inputs lacks late values. */
    final Queue<Long> outdated = new ConcurrentLinkedQueue<>();

    private final Calculator.CalculatorServices with;

    Starts(Calculator.CalculatorServices with) {
        this.with = with;
    }

    /** Returns whether there was anything to do. */
    boolean loadSome() {
        wanted.removeIf(request -> request.withdrawn);
        // Only those whose earlier results are in the shards by now.
        List<Request> requests = List.copyOf(wanted);
        if (requests.isEmpty()) {
            return false;
        }
        List<IngestTail.Position> positions = with.tail().ends();
        with.settling().awaitRecorded();
        long began = InstallationTime.millis();
        var calculations = new HashMap<Request, Calculation>();
        for (int from = 0, to = 0;
                from < requests.size() && InstallationTime.millis() - began < TURN_MILLIS;
                from = to) {
            for (int inputs = 0; to < requests.size() && inputs < INPUTS_AT_ONCE; to++) {
                inputs += 1 + requests.get(to).binding.inputs().size();
            }
            calculations.putAll(load(requests.subList(from, to)));
        }
        wanted.removeIf(calculations::containsKey);
        started.add(new Started(calculations, positions));
        return true;
    }

    private Map<Request, Calculation> load(List<Request> requests) {
        Map<PointId, Sample> latest = with.mirror()
                .read(requests.stream()
                        .flatMap(request -> Stream.concat(
                                Stream.of(request.binding.point()),
                                request.binding.inputs().stream().map(Binding.Input::point)))
                        .map(VisiblePoint::id)
                        .toList());
        long now = InstallationTime.millis();
        var starts = new LinkedHashMap<Binding, Long>();
        requests.forEach(request -> starts.put(request.binding, startOf(request.binding, latest, now)));
        with.times().note(starts);
        long end = latest.values().stream().mapToLong(Sample::at).max().orElse(now) + 1;
        var loaded = new HashMap<Binding, Calculation>();
        var missed = new LateSpans.Gathering();
        for (Replays.Loaded one : with.replays().load(starts, Math.max(end, Collections.max(starts.values())), now)) {
            Calculation calculation = one.calculation();
            Binding binding = calculation.binding();
            Sample published = latest.get(binding.point().id());
            if (published != null && calculation.newestInputAt() > published.at()) {
                LateSpans.LateSpan.covering(binding.id(), published.at(), calculation.newestInputAt())
                        .forEach(missed::add);
            }
            if (one.until() < end) {
                LateSpans.LateSpan.covering(binding.id(), one.until(), end).forEach(missed::add);
            }
            calculation.resume(published, now);
            loaded.put(binding, calculation);
        }
        with.spans().note(LateSpans.CALCULATOR, missed.take());
        return requests.stream()
                .collect(Collectors.toMap(request -> request, request -> requireNonNull(loaded.get(request.binding))));
    }

    private static long startOf(Binding binding, Map<PointId, Sample> latest, long now) {
        long newest = binding.inputs().stream()
                .flatMap(input -> Stream.ofNullable(latest.get(input.point().id())))
                .mapToLong(Sample::at)
                .max()
                .orElse(now);
        Sample published = latest.get(binding.point().id());
        return published == null
                ? Math.min(newest, now - JUST_BEFORE)
                : Math.max(published.at() + 1, newest - CATCH_UP);
    }
}
