package dev.sluice.iot.pipeline.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueBatchCodec;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class EntryCodecTest {

    @Property(seed = "1", tries = 50)
    void entriesAreFullAndHoldEveryReadingInOrder(@ForAll @Size(max = 6) List<@IntRange(max = 2500) Integer> sizes) {
        List<ValueBatch> batches = sizes.stream()
                .map(size -> Samples.batch(
                        size,
                        LongStream.range(0, size)
                                .mapToObj(n -> Samples.good(n, n))
                                .toList()))
                .toList();

        List<EntryCodec.Packed> entries = EntryCodec.pack(batches);

        int total = sizes.stream().mapToInt(size -> size).sum();
        assertThat(entries)
                .hasSize((total + 999) / 1000)
                .allMatch(entry -> flat(EntryCodec.unpack(entry.data())).size() == entry.count());
        assertThat(entries.stream()
                        .flatMap(entry -> flat(EntryCodec.unpack(entry.data())).stream())
                        .toList())
                .isEqualTo(flat(batches));
    }

    @Test
    void entriesThatAreJoinedHoldBothInOrder() {
        ValueBatch first = Samples.batch(1, List.of(Samples.good(5, 1.5)));
        ValueBatch second = Samples.batch(2, List.of(Samples.good(5, "on")));

        EntryCodec.Packed joined = EntryCodec.pack(List.of(first))
                .get(0)
                .with(EntryCodec.pack(List.of(second)).get(0));

        assertThat(EntryCodec.unpack(joined.data())).containsExactly(first, second);
    }

    @Test
    void versionOneStaysReadable() {
        ValueBatch batch = Samples.batch(1, List.of(Samples.good(5, 1.5)));

        assertThat(EntryCodec.unpack(new ByteSink()
                        .octet(1)
                        .bytes(ValueBatchCodec.encode(batch))
                        .toArray()))
                .containsExactly(batch);
    }

    /** Any other exception would be taken for an outage, and the entry would block its shard. */
    @Test
    void damageGivesAnIllegalArgumentOrOtherBatches() {
        byte[] good = EntryCodec.pack(List.of(
                        Samples.batch(1, List.of(Samples.good(5, 1.5), Samples.good(6, "text"), Samples.good(7, 9L)))))
                .get(0)
                .data();
        var failures = new HashSet<Class<?>>();
        for (int place = 0; place < good.length; place++) {
            for (int octet = 0; octet < 256; octet++) {
                byte[] damaged = good.clone();
                damaged[place] = (byte) octet;
                try {
                    EntryCodec.unpack(damaged);
                } catch (RuntimeException e) {
                    failures.add(e.getClass());
                }
            }
        }

        assertThat(failures).containsExactly(IllegalArgumentException.class);
    }

    private static List<Map.Entry<DeviceId, Reading>> flat(List<ValueBatch> batches) {
        return batches.stream()
                .flatMap(batch -> batch.readings().stream().map(reading -> Map.entry(batch.device(), reading)))
                .toList();
    }
}
