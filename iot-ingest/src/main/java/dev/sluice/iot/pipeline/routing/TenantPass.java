package dev.sluice.iot.pipeline.routing;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What one tenant sees of a pass, by the names under which it knows the devices. */
record TenantPass(
        TenantId tenant,
        NavigableMap<String, List<PlacedBatch>> byDevice,
        Function<String, Map<String, String>> labels) {
    /** A batch under the name by which the tenant knows its device. {@code place} orders them as the pass does. */
    record PlacedBatch(int place, Pass.Entry entry, ValueBatch batch) {}

    /** The tenant with the fewest values comes first, so that it waits for no other. */
    static List<TenantPass> of(Pass pass, Catalog catalog) {
        var byTenant = new HashMap<TenantId, TenantPass>();
        int place = 0;
        for (Pass.Entry entry : pass.entries()) {
            for (ValueBatch sent : entry.batches()) {
                ValueBatch batch = catalog.withPresentNames(sent);
                add(byTenant, catalog, batch.tenant(), new PlacedBatch(place++, entry, batch));
                for (TenantId guest : catalog.guestsOf(batch.device())) {
                    String name = KnownDevice.sharedName(batch.tenantName(), batch.deviceName());
                    add(byTenant, catalog, guest, new PlacedBatch(place++, entry, batch.named(name)));
                }
            }
        }
        return byTenant.values().stream()
                .sorted(Comparator.comparingLong(TenantPass::count))
                .toList();
    }

    /** Made one at a time, so that the heap holds one subscription's values however many there are. */
    Stream<Selection> selections(List<Subscription> subscriptions) {
        return subscriptions.stream()
                .map(subscription -> Selection.of(subscription, this))
                .filter(selection -> !selection.parts().isEmpty());
    }

    Stream<ValueBatch> batches() {
        return byDevice.values().stream().flatMap(List::stream).map(PlacedBatch::batch);
    }

    /** A label that changes in the middle of a pass must not give two answers. */
    private static Function<String, Map<String, String>> steady(Function<String, Map<String, String>> labels) {
        var asked = new HashMap<String, Map<String, String>>();
        return device -> asked.computeIfAbsent(device, labels);
    }

    private long count() {
        return batches().mapToLong(batch -> batch.readings().size()).sum();
    }

    private static void add(Map<TenantId, TenantPass> byTenant, Catalog catalog, TenantId tenant, PlacedBatch placed) {
        byTenant.computeIfAbsent(
                        tenant, any -> new TenantPass(tenant, new TreeMap<>(), steady(catalog.labelsFor(tenant))))
                .byDevice()
                .computeIfAbsent(placed.batch().deviceName(), any -> new ArrayList<>())
                .add(placed);
    }
}
