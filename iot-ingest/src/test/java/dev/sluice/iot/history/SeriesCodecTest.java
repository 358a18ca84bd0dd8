package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.SeriesCodec;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SeriesCodecTest {

    @Provide
    Arbitrary<List<Sample>> series() {
        return Samples.any().list().ofMaxSize(60);
    }

    @Property(seed = "1", tries = 1000)
    void losesNothingInAnyOrder(@ForAll("series") List<Sample> samples) {
        assertThat(SeriesCodec.decode(SeriesCodec.encode(samples))).isEqualTo(samples);
    }

    @Test
    void versionOneStaysReadable() {
        byte[] stored = HexFormat.of().parseHex("01" + "a21f05f623" + "a01f01" + "02001401" + "0201");

        assertThat(SeriesCodec.decode(stored))
                .containsExactly(
                        Samples.good(1000, 229.9),
                        Samples.good(2000, 229.8),
                        new Sample(3000, BigInteger.ONE.setBit(63), Quality.UNCERTAIN, null),
                        new Sample(4000, BigInteger.ONE.setBit(63), Quality.UNCERTAIN, null));
    }

    @Test
    void aPolledPointTakesFewBytes() {
        var random = new Random(1);

        assertThat(bytesPerValue(random, () -> (2300 + random.nextInt(20)) / 10.0))
                .isLessThan(2.5);
        assertThat(bytesPerValue(random, () -> Double.valueOf(Float.toString(200 + 50 * random.nextFloat()))))
                .isLessThan(5.5);
        assertThat(bytesPerValue(random, random::nextDouble)).isLessThan(9.5);
        assertThat(bytesPerValue(random, () -> "RUNNING")).isLessThan(1.5);
    }

    private static double bytesPerValue(Random jitter, Supplier<Object> values) {
        List<Sample> samples = LongStream.range(0, 300)
                .mapToObj(second -> Samples.good(1_800_000_000_000L + 1000 * second + jitter.nextInt(20), values.get()))
                .toList();
        return SeriesCodec.encode(samples).length / 300.0;
    }
}
