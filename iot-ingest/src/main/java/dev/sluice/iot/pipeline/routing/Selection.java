package dev.sluice.iot.pipeline.routing;

import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.routing.TenantPass.Sighting;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The ingest entries of a pass that one subscription covers.
 *
 * @param parts one for each such entry, so that a poll or a push stays one delivery
 */
record Selection(Subscription subscription, List<Part> parts) {

    record Part(Pass.Entry entry, List<Sighting> sightings) {}

    static Selection of(Subscription subscription, TenantPass pass) {
        var covered = new ArrayList<Sighting>();
        for (Map.Entry<String, List<Sighting>> device : subscription.points().devicesIn(pass.byDevice())) {
            Predicate<String> wanted =
                    subscription.points().pointsOf(device.getKey()).orElseThrow();
            device.getValue().stream()
                    .filter(sighting -> sighting.readings().stream().anyMatch(reading -> wanted.test(reading.name())))
                    .forEach(covered::add);
        }
        covered.sort(Comparator.comparingInt(Sighting::place));
        var parts = new LinkedHashMap<String, Part>();
        for (Sighting sighting : covered) {
            parts.computeIfAbsent(sighting.entry().source(), source -> new Part(sighting.entry(), new ArrayList<>()))
                    .sightings()
                    .add(sighting);
        }
        return new Selection(subscription, List.copyOf(parts.values()));
    }

    Selection only(Predicate<Pass.Entry> wanted) {
        return new Selection(
                subscription,
                parts.stream().filter(part -> wanted.test(part.entry())).toList());
    }

    List<String> sources() {
        return parts.stream().map(part -> part.entry().source()).toList();
    }

    /** The covered values of each entry, by its source. */
    Map<String, List<Value>> values() {
        var bySource = new LinkedHashMap<String, List<Value>>();
        for (Part part : parts) {
            var values = new ArrayList<Value>();
            for (Sighting sighting : part.sightings()) {
                Predicate<String> wanted =
                        subscription.points().pointsOf(sighting.device()).orElseThrow();
                for (Reading reading : sighting.readings()) {
                    if (wanted.test(reading.name())) {
                        values.add(Value.of(sighting.device(), reading.name(), reading.sample()));
                    }
                }
            }
            bySource.put(part.entry().source(), values);
        }
        return bySource;
    }
}
