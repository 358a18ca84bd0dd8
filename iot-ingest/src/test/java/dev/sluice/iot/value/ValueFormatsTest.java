package dev.sluice.iot.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ValueFormatsTest {

    @Provide
    Arbitrary<List<Sample>> samples() {
        return Samples.any().list().ofMaxSize(20);
    }

    @Property(seed = "1", tries = 300)
    void aBatchDecodesToWhatWasEncoded(@ForAll("samples") List<Sample> samples) {
        ValueBatch batch = Samples.batch(9, samples);

        assertThat(ValueBatchCodec.decode(ValueBatchCodec.encode(batch))).isEqualTo(batch);
    }

    @Property(seed = "4", tries = 1000)
    void columnsLoseNothingInAnyOrder(@ForAll("samples") List<Sample> samples, @ForAll("samples") List<Sample> more) {
        List<ValueBatch> batches = List.of(Samples.batch(9, samples), Samples.batch(10, more));

        assertThat(BatchesCodec.decode(new ByteSource(BatchesCodec.encode(batches))))
                .isEqualTo(batches);
    }

    @Property(seed = "5", tries = 300)
    void aLongColumnOfEvenAndUnevenStretchesLosesNothing(@ForAll long seed) {
        var random = new Random(seed);
        long[] numbers = new long[random.nextInt(1500)];
        for (int from = 0; from < numbers.length; ) {
            int noise = random.nextBoolean() ? 0 : random.nextInt(65);
            long step = random.nextInt(3) * 1000L;
            for (int end = Math.min(numbers.length, from + 1 + random.nextInt(200)); from < end; from++) {
                numbers[from] = step * from + (noise == 0 ? 0 : random.nextLong() >>> -noise);
            }
        }
        var out = new ByteSink();
        PackedLongs.write(out, numbers, numbers.length);

        assertThat(PackedLongs.read(new ByteSource(out.toArray()), numbers.length))
                .isEqualTo(numbers);
    }

    @Property(seed = "6", tries = 200)
    void integersAmongDecimalsStayIntegers(@ForAll long seed, @ForAll boolean asJsonWritesThem) {
        var random = new Random(seed);
        List<Sample> samples = random.longs(300, -50, 50)
                .mapToObj(tenths -> {
                    boolean integer = tenths % 10 == 0 && (asJsonWritesThem || random.nextBoolean());
                    Object rare = random.nextBoolean()
                            ? (Object) (random.nextLong() >> random.nextInt(20))
                            : (Object) (double) random.nextFloat();
                    return Samples.good(
                            1,
                            random.nextInt(100) == 0
                                    ? rare
                                    : integer ? (Object) (tenths / 10) : (Object) (tenths / 10.0));
                })
                .toList();
        List<ValueBatch> batches = List.of(Samples.batch(9, samples));

        assertThat(BatchesCodec.decode(new ByteSource(BatchesCodec.encode(batches))))
                .isEqualTo(batches);
    }

    @Property(seed = "2", tries = 30)
    void aBatchThatIsCutShortIsRefused(@ForAll("samples") List<Sample> samples) {
        byte[] whole = ValueBatchCodec.encode(Samples.batch(9, samples));

        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> ValueBatchCodec.decode(cut)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    /** Spools and streams outlive an upgrade. */
    @Test
    void versionOneStaysReadable() {
        byte[] stored = HexFormat.of()
                .parseHex("01" + "010461636d65" + "09077ac3a4686c6572" + "01" + "c801" + "d00f" + "027030" + "030d");

        assertThat(ValueBatchCodec.decode(stored)).isEqualTo(Samples.batch(9, List.of(Samples.good(1000, -7L))));
    }

    @Property(seed = "3", tries = 300)
    void jsonKeepsEveryValueExact(@ForAll("samples") List<Sample> samples) {
        List<Value> values = samples.stream()
                .map(sample -> Value.of(sample.at() % 2 == 0 ? "a:b" : "\"zähler", "p\"", sample))
                .toList();

        assertThat(ValueJson.read(ValueJson.write(values))).isEqualTo(values);
        assertThat(samples)
                .allMatch(sample ->
                        Objects.equals(ValueJson.parseScalar(ValueJson.scalar(sample.value())), sample.value()));
    }
}
