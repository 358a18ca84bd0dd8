package dev.sluice.iot.routing;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.catalog.Shares;
import dev.sluice.iot.ingest.Pass;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The values of one ingest entry that one subscription covers, under the names that its tenant knows. */
record Selection(Subscription subscription, List<Value> values) {

    static List<Selection> of(Pass.Entry entry, SubscriptionIndex subscriptions, Shares shares) {
        var selections = new LinkedHashMap<SubscriptionId, Selection>();
        for (ValueBatch batch : entry.batches()) {
            select(batch, batch.deviceName(), subscriptions.of(batch.tenant()), selections);
            for (TenantId guest : shares.of(batch.device())) {
                select(
                        batch,
                        Shares.sharedName(batch.tenantName(), batch.deviceName()),
                        subscriptions.of(guest),
                        selections);
            }
        }
        return List.copyOf(selections.values());
    }

    private static void select(
            ValueBatch batch,
            String device,
            Collection<Subscription> candidates,
            Map<SubscriptionId, Selection> selections) {
        for (Subscription subscription : candidates) {
            subscription.points().pointsOf(device).ifPresent(wanted -> {
                var values = new ArrayList<Value>();
                for (Reading reading : batch.readings()) {
                    if (wanted.test(reading.name())) {
                        values.add(Value.of(device, reading.name(), reading.sample()));
                    }
                }
                if (!values.isEmpty()) {
                    selections
                            .computeIfAbsent(subscription.id(), id -> new Selection(subscription, new ArrayList<>()))
                            .values()
                            .addAll(values);
                }
            });
        }
    }
}
