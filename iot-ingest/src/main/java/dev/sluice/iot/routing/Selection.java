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
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The values of a pass that one subscription covers, under the names that its tenant knows.
 *
 * @param entries a list for each ingest entry, so that a poll or a push stays one delivery
 */
record Selection(Subscription subscription, List<List<Value>> entries) {

    /** A batch as one tenant sees it. */
    private record Sighting(int entry, String device, List<Reading> readings) {}

    /** Made one at a time, so that the heap holds one subscription's values however many there are. */
    static Iterator<Selection> of(Pass pass, SubscriptionIndex subscriptions, Shares shares) {
        Map<TenantId, List<Sighting>> sightings = sightingsOf(pass, shares);
        List<Subscription> candidates = sightings.keySet().stream()
                .flatMap(tenant -> subscriptions.of(tenant).stream())
                .toList();
        return candidates.stream()
                .map(subscription -> select(
                        subscription,
                        requireNonNull(sightings.get(subscription.tenant().id()))))
                .filter(selection -> !selection.entries().isEmpty())
                .iterator();
    }

    private static Map<TenantId, List<Sighting>> sightingsOf(Pass pass, Shares shares) {
        var byTenant = new HashMap<TenantId, List<Sighting>>();
        for (int entry = 0; entry < pass.entries().size(); entry++) {
            for (ValueBatch batch : pass.entries().get(entry).batches()) {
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
        var byEntry = new TreeMap<Integer, List<Value>>();
        for (Sighting sighting : sightings) {
            subscription.points().pointsOf(sighting.device()).ifPresent(wanted -> {
                List<Value> values = byEntry.computeIfAbsent(sighting.entry(), entry -> new ArrayList<>());
                for (Reading reading : sighting.readings()) {
                    if (wanted.test(reading.name())) {
                        values.add(Value.of(sighting.device(), reading.name(), reading.sample()));
                    }
                }
            });
        }
        return new Selection(
                subscription,
                byEntry.values().stream().filter(values -> !values.isEmpty()).toList());
    }

    boolean isLive() {
        return subscription.deliveryReliability().isLive();
    }

    boolean isDurable() {
        return subscription.deliveryReliability().isDurable();
    }
}
