package dev.sluice.iot.pipeline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Footprints;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.subscription.DeliveryReliability;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.durable.StreamWriter;
import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.ValueBatch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SelectionTest {

    private static final Tenant OWNER = new Tenant(new TenantId(1), "acme");

    @Test
    void eachEntryBecomesOneDeliveryOfTheCoveredValuesInTheirOrder() {
        Selection selection = select(
                "[{'device': 'ahu-*', 'point': 'p1'}, {'device': 'ahu-1', 'point': 'p0'}]",
                entry("first", batch("ahu-2"), batch("meter"), batch("ahu-1")),
                entry("none", batch("meter")),
                entry("last", batch("ahu-2")));

        assertThat(selection.sources()).containsExactly("first", "last");
        assertThat(selection.entries())
                .map(SelectionTest::namesOf)
                .containsExactly(List.of("ahu-2/p1", "ahu-1/p0", "ahu-1/p1"), List.of("ahu-2/p1"));
    }

    @Test
    void aDeviceWithNoCoveredPointMakesNoDelivery() {
        assertThat(select("[{'device': '*', 'point': 'other'}]", entry("only", batch("meter")))
                        .parts())
                .isEmpty();
    }

    private static Selection select(String patterns, Pass.Entry... entries) {
        var subscription = new Subscription(
                new SubscriptionId(1),
                OWNER,
                "s",
                PointSelector.fromJson(patterns.replace('\'', '"')),
                DeliveryReliability.DURABLE,
                Duration.ofDays(1),
                1,
                0,
                Map.of());
        var catalog = new Catalog(new Footprints(new MemoryBudget(new SimpleMeterRegistry())));
        return Selection.of(
                subscription,
                TenantPass.of(new Pass(List.of(entries), 0, 0, 0, 0, false), catalog)
                        .get(0));
    }

    private static Pass.Entry entry(String source, ValueBatch... batches) {
        return new Pass.Entry("1-0", source, 0, List.of(batches), false);
    }

    private static ValueBatch batch(String device) {
        return Samples.batch(1, Collections.nCopies(3, Samples.good(1, 1L))).named(device);
    }

    private static List<String> namesOf(StreamWriter.NewEntry entry) {
        return ValueBatch.valuesOf(entry.batches()).stream()
                .map(value -> value.device() + "/" + value.point())
                .toList();
    }
}
