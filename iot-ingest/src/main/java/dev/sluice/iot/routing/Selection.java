package dev.sluice.iot.routing;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.catalog.Shares;
import dev.sluice.iot.ingest.Pass;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The ingest entries of a pass that one subscription covers.
 *
 * @param parts one for each such entry, so that a poll or a push stays one delivery
 */
record Selection(Subscription subscription, List<Part> parts) {

    /** A batch under the name by which one tenant knows its device. */
    record Sighting(Pass.Entry entry, String device, List<Reading> readings) {}

    record Part(Pass.Entry entry, List<Sighting> sightings) {}

    /** Made one at a time, so that the heap holds one subscription's values however many there are. */
    static Stream<Selection> of(Pass pass, SubscriptionIndex subscriptions, Shares shares) {
        Map<TenantId, List<Sighting>> sightings = sightingsOf(pass, shares);
        List<Subscription> candidates = sightings.keySet().stream()
                .flatMap(tenant -> subscriptions.of(tenant).stream())
                .toList();
        return candidates.stream()
                .map(subscription -> select(
                        subscription,
                        requireNonNull(sightings.get(subscription.tenant().id()))))
                .filter(selection -> !selection.parts().isEmpty());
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

    private static Map<TenantId, List<Sighting>> sightingsOf(Pass pass, Shares shares) {
        var byTenant = new HashMap<TenantId, List<Sighting>>();
        for (Pass.Entry entry : pass.entries()) {
            for (ValueBatch batch : entry.batches()) {
                byTenant.computeIfAbsent(batch.tenant(), tenant -> new ArrayList<>())
                        .add(new Sighting(entry, batch.deviceName(), batch.readings()));
                for (TenantId guest : shares.of(batch.device())) {
                    String name = Shares.sharedName(batch.tenantName(), batch.deviceName());
                    byTenant.computeIfAbsent(guest, tenant -> new ArrayList<>())
                            .add(new Sighting(entry, name, batch.readings()));
                }
            }
        }
        return byTenant;
    }

    private static Selection select(Subscription subscription, List<Sighting> sightings) {
        var parts = new LinkedHashMap<String, Part>();
        for (Sighting sighting : sightings) {
            if (covers(subscription, sighting)) {
                parts.computeIfAbsent(
                                sighting.entry().source(), source -> new Part(sighting.entry(), new ArrayList<>()))
                        .sightings()
                        .add(sighting);
            }
        }
        return new Selection(subscription, List.copyOf(parts.values()));
    }

    private static boolean covers(Subscription subscription, Sighting sighting) {
        return subscription
                .points()
                .pointsOf(sighting.device())
                .filter(wanted -> sighting.readings().stream().anyMatch(reading -> wanted.test(reading.name())))
                .isPresent();
    }
}
