package dev.sluice.iot.edge.uplink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ParcelTest {
    @Property(tries = 50, seed = "19")
    void everyValueComesOutAsItWentIn(@ForAll Random random) {
        List<Object> values = Arrays.asList(
                null, true, "text ".repeat(200), Long.MIN_VALUE, BigInteger.ONE.shiftLeft(63), 230.1, Math.PI, -0.0);
        List<Reading> readings = IntStream.range(0, random.nextInt(12_000))
                .mapToObj(n -> new Reading(
                        new PointId(random.nextInt(1000)),
                        "",
                        values.get(random.nextInt(values.size())),
                        random.nextLong(-1000, 1L << 42),
                        Quality.ofCode(random.nextInt(3)),
                        random.nextInt(9) == 0 ? "why" : null))
                .toList();
        List<Parcel> parcels =
                Parcel.pack(List.of(new ValueBatch(new TenantId(1), "", new DeviceId(7), "", readings))).stream()
                        .map(packed -> new Parcel(1, 0, false, packed.body().toArray()))
                        .toList();

        List<Parcel.Run> runs = Parcel.decode(Parcel.encode(parcels)).stream()
                .flatMap(parcel -> parcel.runs().stream())
                .toList();

        assertThat(runs.stream().flatMap(run -> run.samples().stream()).toList())
                .isEqualTo(readings.stream().map(Reading::sample).toList());
        assertThat(runs.stream().flatMap(run -> run.points().stream()).toList())
                .isEqualTo(readings.stream().map(Reading::point).toList());
    }
}
