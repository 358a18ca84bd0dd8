package dev.sluice.iot.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.iot.device.PointId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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

    /** "Ã©" is what "é" becomes when its UTF-8 bytes are taken for characters. */
    @Test
    void aNameIsSharedWithAnotherBatchOnlyWhereItIsTheSame() {
        ValueBatch batch = named("power", "flow", "é", "é", "", "more");
        List<Reading> alike = named("power", "flaw", "Ã©", "é", "x").readings();

        ValueBatch decoded = ValueBatchCodec.decode(ValueBatchCodec.encode(batch), alike);

        assertThat(decoded).isEqualTo(batch);
        assertThat(decoded.readings().get(0).name()).isSameAs(alike.get(0).name());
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

    private static ValueBatch named(String... names) {
        return Samples.batch(9, List.of())
                .with(Stream.of(names)
                        .map(name -> new Reading(new PointId(1), name, 1L, 0, Quality.GOOD, null))
                        .toList());
    }
}
