package dev.sluice.iot.edge.spool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwarderTest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final List<Long> delivered = new CopyOnWriteArrayList<>();
    private final AtomicBoolean away = new AtomicBoolean(true);
    private MeterRegistry meters;

    @TempDir
    Path folder;

    @Test
    void replaysInOrderAcrossARestart() throws IOException {
        Forwarder first = start(1 << 20);
        LongStream.range(0, 100).forEach(at -> first.offer(batch(at)));
        first.stop();

        Forwarder second = start(1 << 20);
        LongStream.range(100, 200).forEach(at -> second.offer(batch(at)));
        away.set(false);

        await().atMost(PATIENCE).until(() -> delivered.size() >= 200);
        second.stop();
        assertThat(delivered)
                .containsExactlyElementsOf(LongStream.range(0, 200).boxed().toList());
    }

    @Test
    void aFullSpoolDropsTheOldestAndCountsThem() throws IOException {
        Forwarder forwarder = start(4096);
        LongStream.range(0, 1000).forEach(at -> forwarder.offer(batch(at)));
        await().atMost(PATIENCE).until(() -> dropped() > 0);

        away.set(false);

        await().atMost(PATIENCE).until(() -> delivered.contains(999L));
        forwarder.stop();
        assertThat(delivered).isSorted().doesNotContain(0L).hasSize(1000 - dropped());
    }

    @Test
    void aDamagedFileIsSetAside() throws IOException {
        Files.writeString(folder.resolve("spool"), "not a spool".repeat(1000));
        away.set(false);

        Forwarder forwarder = start(4096);
        forwarder.offer(batch(1));
        forwarder.stop();

        assertThat(delivered).containsExactly(1L);
        assertThat(folder.resolve("spool.damaged")).exists();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 40})
    void theFileStaysNearTheSizeOfItsData(int entriesPerCommit) throws IOException {
        int capacity = 256 << 10;
        try (var spool = new Spool(folder.resolve("spool"), capacity, entry -> 1)) {
            for (int commit = 0; commit < 600; commit++) {
                spool.add(Collections.nCopies(entriesPerCommit, new byte[1000]));
            }
            assertThat(spool.bytes()).isBetween(capacity - 1000L, (long) capacity);
        }
        assertThat(Files.size(folder.resolve("spool"))).isLessThan(2L * capacity + (1 << 20));
    }

    private int dropped() {
        return (int) meters.counter("sluice.spool.dropped").count();
    }

    private Forwarder start(long capacity) throws IOException {
        meters = new SimpleMeterRegistry();
        var forwarder = new Forwarder(
                batches -> {
                    if (away.get()) {
                        throw new IllegalStateException("Redis is away");
                    }
                    batches.forEach(
                            batch -> delivered.add(batch.readings().get(0).at()));
                },
                batch -> batch,
                folder.resolve("spool"),
                capacity,
                meters);
        forwarder.start();
        return forwarder;
    }

    private static ValueBatch batch(long at) {
        return new ValueBatch(
                new TenantId(1),
                "acme",
                new DeviceId(1),
                "meter",
                List.of(new Reading(new PointId(1), "power", 1.5, at, Quality.GOOD, null)));
    }
}
