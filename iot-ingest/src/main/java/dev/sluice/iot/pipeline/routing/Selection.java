package dev.sluice.iot.pipeline.routing;

import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.durable.StreamWriter;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The ingest entries of a pass that one subscription covers.
 *
 * @param parts one for each such entry, which becomes one delivery
 */
record Selection(Subscription subscription, List<Part> parts, Function<String, Map<String, String>> labels) {

    /** {@code batches} may also hold points that the subscription doesn't cover. */
    record Part(Pass.Entry entry, List<ValueBatch> batches) {}

    static Selection of(Subscription subscription, TenantPass pass) {
        var covered = new ArrayList<TenantPass.PlacedBatch>();
        for (Map.Entry<String, List<TenantPass.PlacedBatch>> device :
                subscription.points().devicesIn(pass.byDevice())) {
            Predicate<String> wanted = subscription
                    .points()
                    .pointsOf(device.getKey(), pass.labels())
                    .orElse(point -> false);
            device.getValue().stream()
                    .filter(placed -> holdsAny(placed.batch().readings(), wanted))
                    .forEach(covered::add);
        }
        covered.sort(Comparator.comparingInt(TenantPass.PlacedBatch::place));
        var parts = new LinkedHashMap<String, Part>();
        for (TenantPass.PlacedBatch placed : covered) {
            parts.computeIfAbsent(placed.entry().source(), source -> new Part(placed.entry(), new ArrayList<>()))
                    .batches()
                    .add(placed.batch());
        }
        return new Selection(subscription, List.copyOf(parts.values()), pass.labels());
    }

    Selection only(Predicate<Pass.Entry> wanted) {
        return new Selection(
                subscription,
                parts.stream().filter(part -> wanted.test(part.entry())).toList(),
                labels);
    }

    List<String> sources() {
        return parts.stream().map(part -> part.entry().source()).toList();
    }

    /** The covered values of each entry. */
    List<StreamWriter.NewEntry> entries() {
        return parts.stream()
                .map(part -> new StreamWriter.NewEntry(
                        part.entry().source(),
                        part.batches().stream().map(this::coveredOf).toList()))
                .toList();
    }

    private ValueBatch coveredOf(ValueBatch batch) {
        Predicate<String> wanted =
                subscription.points().pointsOf(batch.deviceName(), labels).orElseThrow();
        return batch.with(
                batch.readings().where(i -> wanted.test(batch.readings().name(i))));
    }

    private static boolean holdsAny(ReadingColumns readings, Predicate<String> wanted) {
        return IntStream.range(0, readings.size()).mapToObj(readings::name).anyMatch(wanted);
    }
}
