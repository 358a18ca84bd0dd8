package dev.sluice.iot.calculated;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ValueStore;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Notes the inputs that were long on their way, before their entries are finished, so that no crash loses a backlog's results. */
@Component
@ConditionalOnRole(Role.PIPELINE)
@Order(4)
class LateInputs implements ValueStore {

    /** Values of different devices overtake each other all the time. Within this, that changes no past result. */
    static final long TOLERANCE = Duration.ofSeconds(5).toMillis();

    private final Catalogs catalogs;
    private final Bindings bindings;
    private final LateSpans spans;

    LateInputs(Catalogs catalogs, Bindings bindings, LateSpans spans) {
        this.catalogs = catalogs;
        this.bindings = bindings;
        this.spans = spans;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        return this::note;
    }

    private void note(Pass pass) {
        if (pass.entries().stream().noneMatch(LateInputs::holdsLateValues)) {
            return;
        }
        catalogs.fresh();
        if (bindings.isEmpty()) {
            return;
        }
        Bindings.Graph graph = bindings.graph();
        var late = new LateSpans.Gathering();
        for (Pass.Entry entry : pass.entries()) {
            for (ValueBatch batch : entry.batches()) {
                ReadingColumns readings = batch.readings();
                for (int i = 0; i < readings.size(); i++) {
                    long at = readings.samples().at(i);
                    if (isLate(entry, at)) {
                        graph.readersOf(readings.point(i))
                                .forEach(reader -> late.add(new LateSpans.LateSpan(0, reader.id(), at, at, false)));
                    }
                }
            }
        }
        spans.note(LateSpans.CALCULATOR, late.take());
    }

    private static boolean holdsLateValues(Pass.Entry entry) {
        return entry.batches().stream()
                .map(batch -> batch.readings().samples())
                .anyMatch(samples -> IntStream.range(0, samples.size()).anyMatch(i -> isLate(entry, samples.at(i))));
    }

    private static boolean isLate(Pass.Entry entry, long at) {
        return entry.arrivedAt() - at > TOLERANCE;
    }
}
