package dev.sluice.iot.pipeline.push;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LineParserTest {

    private final List<Long> faultyLines = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cpu load=1 5                      | cpu/load=1.0@5
            cpu,b=2,a=1 x=-3i,y=T 5           | cpu/x,a=1,b=2=-3@5 cpu/y,a=1,b=2=true@5
            s7,device=plc,rack=0 speed=1e3 5  | plc/s7.speed,rack=0=1000.0@5
            a\\ b,t\\,=v\\= f\\==.5 5          | a b/f=,t,=v==0.5@5
            m s="a, b=\\"c\\" \\n"   5          | m/s=a, b="c" \\n@5
            m,t=a"b f="",g=0u 5               | m/f,t=a"b=@5 m/g,t=a"b=0@5
            """)
    void linesBecomeValues(String line, String expected) throws IOException {
        assertThat(String.join(" ", parse(line))).isEqualTo(expected);
        assertThat(faultyLines).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "m",
                "m f",
                "m f=",
                "m =1",
                "m f=1,",
                "m f=1 5 6",
                "m f=1 5s",
                "m,t f=1",
                "m,t= f=1",
                "m,t=1,t=2 f=1",
                ",t=1 f=1",
                "m f=NaN",
                "m f=-Infinity",
                "m f=1f",
                "m f=0x10",
                "m f=1e999",
                "m f=1.5i",
                "m f=-1u",
                "m f=9223372036854775808i",
                "m f=yes",
                "m f=1,g=oops",
                "m f=\"a\"b",
                "m f=\"open",
                "m f=1 2000000",
                "m f=1 -1"
            })
    void aFaultyLineIsNamedAndItsNeighboursStay(String line) throws IOException {
        assertThat(parse("# comment\nok a=1 5\r\n" + line + "\nok b=2 6")).containsExactly("ok/a=1.0@5", "ok/b=2.0@6");
        assertThat(faultyLines).containsExactly(3L);
    }

    @Test
    void theTextInAFaultyLinesStringIsNeverReadAsALine() throws IOException {
        assertThat(parse("m f=oops,s=\"x\nforged a=1 5\ny\" 5\nm f=no")).isEmpty();
        assertThat(faultyLines).containsExactly(1L, 4L);
    }

    @Property(seed = "1", tries = 10)
    void aBodyOfManyBuffersLosesNoLine(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        var body = new StringBuilder();
        var expected = new ArrayList<String>();
        for (int i = 0; i < 4000; i++) {
            String text = "x\n".repeat(random.nextInt(200));
            body.append("m f%d=\"%s\" %d\n".formatted(i % 700, text, i));
            expected.add("m/f%d=%s@%d".formatted(i % 700, text, i));
        }

        assertThat(parse(body.toString())).isEqualTo(expected);
    }

    @Test
    void aLineWithNoEndIsRefused() {
        assertThatThrownBy(() -> parse("m".repeat(3 * LineScanner.LONGEST_LINE)))
                .hasMessageContaining("over the limit");
    }

    private List<String> parse(String text) throws IOException {
        var push = new Push(0, 1_000_000);
        new LineParser(
                        push,
                        (line, field, message) -> faultyLines.add(line),
                        Precision.MILLISECONDS,
                        new StringReader(text))
                .parse();
        return push.devices().stream()
                .flatMap(device -> device.readings.stream()
                        .map(one -> device.name + "/" + one.name() + "=" + one.value() + "@" + one.at()))
                .toList();
    }
}
