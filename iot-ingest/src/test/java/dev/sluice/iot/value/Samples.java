package dev.sluice.iot.value;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Samples of every kind that a point can hold, edge values included. */
public final class Samples {

    private Samples() {}

    public static Arbitrary<Sample> any() {
        Arbitrary<Object> values = Arbitraries.<Object>oneOf(
                        Arbitraries.of(true, false),
                        Arbitraries.of(0L, Long.MIN_VALUE, Long.MAX_VALUE),
                        Arbitraries.longs(),
                        Arbitraries.longs()
                                .greaterOrEqual(0)
                                .map(low -> BigInteger.valueOf(low).setBit(63)),
                        Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite),
                        Arbitraries.integers().map(digits -> digits / 100.0),
                        Arbitraries.of(0.0, -0.0, 0.1 + 0.2, Double.MIN_VALUE, Double.MAX_VALUE, 230.1, 1e-9, 1e12),
                        Arbitraries.of("", "RUN", "\0", "é😀\n\""))
                .injectNull(0.05);
        Arbitrary<Quality> qualities =
                Arbitraries.of(Quality.GOOD, Quality.GOOD, Quality.GOOD, Quality.GOOD, Quality.UNCERTAIN, Quality.BAD);
        return Combinators.combine(
                        Arbitraries.longs().between(0, 4_000_000_000_000L),
                        values,
                        qualities,
                        Arbitraries.of("", "timeout").injectNull(0.9))
                .as(Sample::new)
                .withoutEdgeCases();
    }

    public static Sample good(long at, Object value) {
        return new Sample(at, value, Quality.GOOD, null);
    }

    public static ValueBatch batch(long device, List<Sample> samples) {
        List<Reading> readings = IntStream.range(0, samples.size())
                .mapToObj(n -> new Reading(
                        new PointId(100 - (n % 7)),
                        "p" + (n % 7),
                        samples.get(n).value(),
                        samples.get(n).at(),
                        samples.get(n).quality(),
                        samples.get(n).reason()))
                .toList();
        return new ValueBatch(new TenantId(1), "acme", new DeviceId(device), "zähler", readings);
    }
}
