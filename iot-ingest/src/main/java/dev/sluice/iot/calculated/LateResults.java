package dev.sluice.iot.calculated;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.lease.Lease;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Works results out again around inputs that came late. New and changed ones enter the streams, and so reach rules and subscribers. */
final class LateResults {

    private static final int SPANS_AT_ONCE = 200;
    private static final long TURN_MILLIS = 2000;

    /** How far past its last late value a revision looks at least, for the results that held the value before. */
    private static final long REACH = Duration.ofHours(1).toMillis();

    private final Calculator.CalculatorServices with;
    private final Lease lease;
    private final Starts starts;
    private final LateSpans.Gathering seen = new LateSpans.Gathering();

    LateResults(Calculator.CalculatorServices with, Lease lease, Starts starts) {
        this.with = with;
        this.lease = lease;
        this.starts = starts;
    }

    /** For any thread: a sample has come for a time that had its result. */
    synchronized void note(Calculation calculation, long at) {
        if (at == calculation.settledAt() || calculation.settledAt() - at > LateInputs.TOLERANCE) {
            seen.add(new LateSpans.LateSpan(0, calculation.binding().id(), at, at, false));
        }
    }

    /** Returns whether there was anything to do. */
    boolean reviseSome() {
        with.spans().note(LateSpans.CALCULATOR, takeSeen());
        List<LateSpans.LateSpan> spans = with.spans().take(LateSpans.CALCULATOR, SPANS_AT_ONCE);
        if (spans.isEmpty()) {
            return false;
        }
        with.settling().awaitRecorded();
        Map<PointId, Sample> published = with.mirror()
                .read(spans.stream().map(span -> new PointId(span.point())).toList());
        long began = InstallationTime.millis();
        var revised = new HashSet<Long>();
        for (LateSpans.LateSpan span : spans) {
            // A point's next span must wait until history has what this one appends.
            if (InstallationTime.millis() - began < TURN_MILLIS && !revised.contains(span.point())) {
                Binding binding = with.bindings().graph().byPoint().get(span.point());
                Sample last = published.get(new PointId(span.point()));
                if (binding != null && last != null && revise(binding, span, last.at() + 1)) {
                    revised.add(span.point());
                }
                with.spans().finish(LateSpans.CALCULATOR, List.of(span));
            }
        }
        return true;
    }

    private synchronized List<LateSpans.LateSpan> takeSeen() {
        return seen.take();
    }

    /** It goes on until results no longer differ, and leaves the times from {@code live} on to the live calculation. */
    private boolean revise(Binding binding, LateSpans.LateSpan span, long live) {
        boolean changed = false;
        long end = Math.min(live, span.to() + binding.window() + REACH);
        long began = InstallationTime.millis();
        for (long from = Math.max(span.from(), with.times().earliest(binding)); from < end; ) {
            if (InstallationTime.millis() - began > TURN_MILLIS) {
                with.spans()
                        .note(
                                LateSpans.CALCULATOR,
                                LateSpans.LateSpan.covering(binding.id(), from, end - 1)
                                        .toList());
                break;
            }
            Replays.Difference difference = with.replays().difference(binding, from, end);
            with.settling().replace(binding.point().id(), difference.outdated(), List.of());
            var results = new Results();
            difference.missing().forEach(result -> results.add(binding, result));
            results.appendTo(with.ingest(), lease);
            changed |= !difference.isEmpty();
            from = difference.until();
            if (from == end && changed && difference.mayGoOn()) {
                end = Math.min(live, end + Math.max(REACH, end - span.to()));
            }
        }
        if (changed && binding.remembers()) {
            starts.outdated.add(binding.id());
        }
        return changed;
    }
}
