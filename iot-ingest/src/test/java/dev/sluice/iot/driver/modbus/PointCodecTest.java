package dev.sluice.iot.driver.modbus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fixtures;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PointCodecTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=int16                              | FF85             | -123
            type=uint16                             | FFFF             | 65535
            type=uint16 byteOrder=BADC              | 0100             | 1
            type=float32 byteOrder=ABCD             | 4366199A         | 230.1
            type=float32 byteOrder=CDAB             | 199A4366         | 230.1
            type=float32 byteOrder=BADC             | 66439A19         | 230.1
            type=float32 byteOrder=DCBA             | 9A196643         | 230.1
            type=float32 byteOrder=ABCD scale=0.001 | 4366199A         | 0.2301
            type=int32 byteOrder=ABCD               | FFFEEE90         | -70000
            type=uint32 byteOrder=CDAB              | 2800EE6B         | 4000000000
            type=int64 byteOrder=DCBA               | FEFFFFFFFFFFFFFF | -2
            type=uint64 byteOrder=ABCD              | FFFFFFFFFFFFFFFF | 18446744073709551615
            type=uint64 byteOrder=ABCD scale=10     | 0020000000000001 | 90071992547409930
            type=float64 byteOrder=CDAB             | 0000000000003FF8 | 1.5
            type=uint16 scale=0.01                  | 1386             | 49.98
            type=int16 scale=0.1 offset=-40         | 0267             | 21.5
            type=int8                               | 12FE             | -2
            type=uint8 byteOrder=BADC               | 12FE             | 18
            type=int8 bits=8-15                     | FE12             | -2
            type=uint16 bits=4-7                    | ABCD             | 12
            type=uint32 byteOrder=CDAB bits=12-19   | 5678A234         | 69
            type=uint32 byteOrder=ABCD bit=16       | 00010000         | true
            type=bcd16 scale=0.1                    | 1234             | 123.4
            type=bcd32 byteOrder=CDAB               | 56781234         | 12345678
            type=mod10k32 byteOrder=ABCD            | 04D2162E         | 12345678
            bit=3                                   | 0008             | true
            bit=15                                  | 7FFF             | false
            type=string length=3                    | 4F4B0041FFFF     | OK
            type=string length=2 byteOrder=BADC     | 42412043         | ABC
            type=int16 scaleFactorAddress=1         | 08FDFFFF         | 230.1
            type=int16 scaleFactorAddress=1         | FFFB0002         | -500
            """)
    void decodes(String columns, String hex, String value) {
        Reading reading = decode(columns, HexFormat.of().parseHex(hex));

        assertThat(reading.value()).hasToString(value);
        assertThat(reading.quality()).isEqualTo(Quality.GOOD);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=float32 byteOrder=ABCD           | 7FC00000         | NaN
            type=float32 byteOrder=ABCD scale=2   | FF800000         | infinite
            type=float64 byteOrder=ABCD scale=1e9 | 7FEFFFFFFFFFFFFF | infinite
            type=bcd16                            | 12A4             | don't hold a bcd16
            type=mod10k32 byteOrder=ABCD          | 00012710         | don't hold a mod10k32
            type=int16 scaleFactorAddress=1       | 00018000         | scale factor is -32768
            type=int16 scaleFactorAddress=1       | 8000FFFF         | not implemented
            type=uint16 scaleFactorAddress=1      | FFFFFFFF         | not implemented
            """)
    void whatIsNoMeasurementIsBad(String columns, String hex, String reason) {
        Reading reading = decode(columns, HexFormat.of().parseHex(hex));

        assertThat(reading.quality()).isEqualTo(Quality.BAD);
        assertThat(reading.value()).isNull();
        assertThat(reading.reason()).contains(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=uint32 byteOrder=ABCD scale=0.1 | 4294967295      |     | FFFFFFFF | no-data
            type=int16 scale=0.1                 | 32768           |     | 8000     | no-data
            type=int16                           | -32768          |     | 8000     | no-data
            type=uint16                          | -1              |     | FFFF     | no-data
            type=int8                            | 128             |     | 0080     | no-data
            bit=2                                | 65535           |     | FFFF     | no-data
            type=float32 byteOrder=CDAB          | 2139095039      |     | FFFF7F7F | no-data
            type=float32 byteOrder=ABCD          | 3.402823466e38  |     | 7F7FFFFF | no-data
            type=float32 byteOrder=ABCD          | -9999           |     | C61C3C00 | no-data
            type=uint16 scale=0.1                | 0               | 100 | 03E9     | above the validMax of 100
            type=uint16 scale=0.1                | 100             | 100 | 03E8     |
            """)
    void markersAreRawAndTheValidRangeIsScaled(
            String columns, BigDecimal marker, BigDecimal validMax, String hex, String reason) {
        Point plain = Fixtures.point(new ModbusDriver(), "table=holding address=0 " + columns);
        var codec = new PointCodec(new Point(
                plain.id(),
                plain.definition()
                        .with(new PointTraits(null, null, List.of(marker), null, validMax, null, null, null))));

        Reading reading = codec.decode(Map.of(
                codec.location().wholeSpan(), new Block.Data(0, HexFormat.of().parseHex(hex), 0)));

        assertThat(reading.quality()).isEqualTo(reason == null ? Quality.GOOD : Quality.BAD);
        assertThat(String.valueOf(reading.reason())).contains(String.valueOf(reason));
    }

    @Property(seed = "1", tries = 500)
    void aValueThatWasReadWritesTheSameRegisters(
            @ForAll DataType type, @ForAll WordOrder order, @ForAll long bits, @ForAll boolean scaled)
            throws DeviceException {
        Assume.that(type.isNumber() && !type.isOneByte());
        String columns = "type=" + type + " byteOrder=" + order
                + (scaled && type.isInteger() && type.registers < 4 ? " scale=0.03 offset=-7" : "");
        byte[] registers = Arrays.copyOf(
                ByteBuffer.allocate(8).putLong(bits * 0x9E3779B97F4A7C15L).array(), type.registers * 2);
        Object value = decode(columns, registers).value();
        Assume.that(value != null && !value.equals(-0.0));

        assertThat(encode(columns, value.toString())).isEqualTo(registers);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=int16                      | 32768 | does not fit
            type=uint16                     | -1    | does not fit
            type=float32 byteOrder=ABCD     | 1e39  | does not fit
            type=uint16                     | 1.5   | whole numbers
            type=uint16 scale=10 max=26     | 26    | rounds to 30
            type=uint16                     | warm  | takes a number
            type=bool                       | 2     | true or false
            type=string length=1            | abc   | holds 2
            """)
    void refusesToWriteWhatWouldLandAsSomethingElse(String columns, String value, String reason) {
        assertThatThrownBy(() -> encode(columns, value)).hasMessageContaining(reason);
    }

    private static Reading decode(String columns, byte[] registers) {
        PointCodec codec = codec(columns);
        return codec.decode(Map.of(codec.location().wholeSpan(), new Block.Data(0, registers, 0)));
    }

    private static byte[] encode(String columns, String value) throws DeviceException {
        return codec(columns).encode(new Command(value, 16, () -> true), Map.of());
    }

    private static PointCodec codec(String columns) {
        return new PointCodec(Fixtures.point(new ModbusDriver(), "table=holding address=0 " + columns));
    }
}
