package dev.sluice.iot.device.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogTest {

    private final Tenant tenant = new Tenant(new TenantId(1), "t");
    private final DeviceId device = new DeviceId(1);
    private final Catalog catalog = new Catalog(new Footprints(new MemoryBudget(new SimpleMeterRegistry())));

    @BeforeEach
    void addDevice() {
        catalog.put(new KnownDevice(
                device,
                tenant,
                "d",
                "push",
                null,
                true,
                List.of(),
                new ConcurrentHashMap<>(),
                new ConcurrentHashMap<>(),
                Map.of(),
                Map.of(),
                1));
    }

    @Test
    void aNewPointIsNotKnownUntilTheListenersHaveHeardOfIt() throws InterruptedException {
        List<String> events = new CopyOnWriteArrayList<>();
        Thread reader = new Thread(() -> events.add("known: " + catalog.knows(batchOf(7))));
        catalog.onChange(changed -> {
            reader.start();
            await().until(() -> reader.getState() != Thread.State.RUNNABLE);
            events.add("announced");
        });

        catalog.addPoint(device, "p", new PointId(7));
        reader.join();

        assertThat(events).containsExactly("announced", "known: true");
    }

    @Test
    void aPointIsNotKnownByTheNameThatAnEarlierOneHad() {
        catalog.addPoint(device, "p", new PointId(7));

        assertThat(catalog.knows(batchOf(8))).isFalse();
    }

    private ValueBatch batchOf(long point) {
        return new ValueBatch(
                tenant.id(),
                tenant.name(),
                device,
                "d",
                List.of(new Reading(new PointId(point), "p", 1L, 0, Quality.GOOD, null)));
    }
}
