package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.Samples;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PackedBlockTest {

    private final Random random = new Random(1);

    @Test
    void usualReadingsTakeLittleMoreThanTheirNoise() {
        assertThat(bytesPerValue(() -> (2300 + random.nextInt(16)) / 10.0)).isLessThan(0.6);
        assertThat(bytesPerValue(() -> Double.valueOf(Float.toString(200 + 50 * random.nextFloat()))))
                .isLessThan(3);
        assertThat(bytesPerValue(() -> (double) random.nextFloat())).isLessThan(4.2);
        assertThat(bytesPerValue(random::nextDouble)).isLessThan(8.2);
        assertThat(bytesPerValue(() -> random.nextInt(1000) == 0 ? 0.1 + 0.2 : 21.5))
                .isLessThan(0.05);
        assertThat(bytesPerValue(() -> "RUNNING")).isLessThan(0.05);
    }

    @Test
    void bothVersionsStayReadable() {
        assertThat(stored("01" + "a21f05f623" + "a01f01"))
                .containsExactly(Samples.good(1000, 229.9), Samples.good(2000, 229.8));
        // The count, then the times, the scale, the tags and the digits.
        assertThat(stored("02" + "02" + "02d00f00d00f" + "81" + "020a0000" + "02f6230002"))
                .containsExactly(Samples.good(1000, 229.9), Samples.good(2000, 230L));
    }

    private static SampleColumns stored(String hex) {
        return new PackedBlock(0, 0, HexFormat.of().parseHex(hex), null).decode();
    }

    private static double bytesPerValue(Supplier<Object> values) {
        SampleColumns samples = SampleColumns.of(LongStream.range(0, 3000)
                .mapToObj(second -> Samples.good(1_800_000_000_000L + 1000 * second, values.get()))
                .toList());
        byte[] data = PackedBlock.encode(samples, PackedBlock.timesOf(samples));
        assertThat(new PackedBlock(0, 0, data, null).decode()).isEqualTo(samples);
        return data.length / 3000.0;
    }
}
