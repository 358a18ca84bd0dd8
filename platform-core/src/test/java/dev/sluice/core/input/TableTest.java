package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.MediaType;

class TableTest {
    private static final List<List<String>> CLEAN =
            List.of(List.of("name", "note"), List.of("급기", "a, b; c"), List.of("°C", "two\nlines"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,note\n급기,\"a, b; c\"\n°C,\"two\nlines\"\n",
                "\uFEFFname,note\r\n급기,\"a, b; c\"\r\n°C,\"two\nlines\"",
                "name;note\n급기;\"a, b; c\"\n°C;\"two\nlines\"\n",
                "name\tnote\n급기\ta, b; c\n°C\t\"two\nlines\"\n",
                "\n\nname,note\n\n,\n급기,\"a, b; c\"\n \n°C,\"two\nlines\"\n,\n",
                "sep=;\nname;note\n급기;\"a, b; c\"\n°C;\"two\nlines\"\n",
                "Site export,\nname,note\n급기,\"a, b; c\"\n°C,\"two\nlines\"\n",
                "Site export\n\n name , note \n급기,\"a, b; c\",\n°C,\"two\nlines\"\n"
            })
    void aFileAsPeopleSaveItReadsLikeTheCleanOne(String file) {
        assertThat(read(file.getBytes(UTF_8), "text/csv")).isEqualTo(CLEAN);
    }

    @Test
    void aByteOrderMarkOrAStatedCharsetIsObeyed() {
        List<List<String>> expected = List.of(List.of("unit"), List.of("°C"));

        assertThat(read("unit\n°C".getBytes(StandardCharsets.UTF_16), "text/csv"))
                .isEqualTo(expected);
        assertThat(read("unit\n°C".getBytes(StandardCharsets.ISO_8859_1), "text/csv;charset=windows-1252"))
                .isEqualTo(expected);
    }

    @Test
    void anUnstatedCharsetIsRefusedWithItsLine() {
        assertThatThrownBy(() -> read("unit\nV\n°C".getBytes(StandardCharsets.ISO_8859_1), "text/csv"))
                .hasMessageStartingWith("line 3: this is not UTF-8 text");
    }

    @Test
    void anUnclosedQuoteDoesNotSwallowTheRowsBelowIt() {
        assertThatThrownBy(() -> read("a,b\n1,2\n3,\"4\n5,6\n")).hasMessageStartingWith("line 3: a quote");
    }

    @Test
    void aLoneHeaderAboveUnquotedCommasIsNotTakenForATitle() {
        assertThatThrownBy(() -> read("name\nPump, north\nPump, south\n"))
                .hasMessageStartingWith("line 2: this row has 2 cells");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,note,city\r\n1,hello\r,Paris\r\n",
                "id,note,city\r\n1,hello\n,Paris\r\n",
                "id,note,city\n1,hello,Pa\rris\n",
                "id,note,city\n1,hello\r\n\r\nworld,Paris\n",
                "note\r\nhello\rworld\r\n"
            })
    void aLineBreakInAnUnquotedValueMakesNoSecondRow(String file) {
        assertThatThrownBy(() -> read(file)).hasMessageStartingWith("line 2: this line ends with");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b\r1,2\r3,\r", "a,b\r\r\n1,2\r\r\n3,\r\r\n", "a,b\n1,2\r\n3,\r\n", "a,b\r\n1,2\r3,\n"})
    void lineEndingsMayDifferWhereTheRowsAreWhole(String file) {

        assertThat(read(file)).containsExactly(List.of("a", "b"), List.of("1", "2"), List.of("3", ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name\n\nSmith, John\nDoe, Jane",
                "name\n\nSmith,John\nDoe,Jane",
                "amount\n\n1,5\n2,5",
                "tags\n\na;b\nc;d",
                "name,\nJo,jo@mail.example\nAl,al@mail.example"
            })
    void aHeaderThatCouldBeATitleIsNotDropped(String file) {
        assertThatThrownBy(() -> read(file)).hasMessageStartingWith("line 1: this could be a title");
    }

    @Test
    void namesAboveNumbersShowWhichRowIsTheHeader() {
        assertThat(read("Members\n\nname,age\nJo,41\n")).containsExactly(List.of("name", "age"), List.of("Jo", "41"));
    }

    @Test
    void decimalCommasDoNotSplitASemicolonFile() {
        assertThat(read("name;price, EUR\nA;1,5\n"))
                .containsExactly(List.of("name", "price, EUR"), List.of("A", "1,5"));
    }

    @Test
    void oneColumnKeepsItsSemicolons() {
        assertThat(read("note\na;b\nc\n")).containsExactly(List.of("note"), List.of("a;b"), List.of("c"));
    }

    @Test
    void aRowPastTheLimitIsTooLarge() {
        assertThatThrownBy(() -> read("a,b\n1,2\n3," + "x".repeat(2000)))
                .isInstanceOfSatisfying(Problem.class, problem -> {
                    assertThat(problem.status()).isEqualTo(413);
                    assertThat(problem.detail()).startsWith("line 3:");
                });
    }

    @Property(seed = "7", tries = 300)
    void exportedTextComesBackUnchangedAndNeverStartsAFormula(
            @ForAll @Chars({'=', '+', '-', '@', '\'', '"', ',', ';', '\t', '\r', '\n', ' ', 'a'}) @StringLength(max = 6)
                    String text)
            throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (CsvExport export = new CsvExport(file, List.of("number", "text"))) {
            export.row(List.of(-5, text));
        }

        List<String> row = read(file.toString(UTF_8)).get(1);

        assertThat(row.get(0)).isEqualTo("-5");
        assertThat(row.get(1)).doesNotMatch("(?s)\\s*[=+@-].*");
        assertThat(CsvExport.unguard(row.get(1))).isEqualTo(text);
    }

    private static List<List<String>> read(String file) {
        return read(file.getBytes(UTF_8), "text/csv");
    }

    private static List<List<String>> read(byte[] file, String type) {
        Table table = Table.open(
                new Upload(new ByteArrayInputStream(file), MediaType.parseMediaType(type), false, 10_000).reader(),
                1000);
        List<List<String>> rows = new ArrayList<>(List.of(table.header()));
        table.forEachRow(row -> {
            if (row.fault() != null) {
                throw Problem.invalid(List.of(row.fault()));
            }
            rows.add(row.cells());
        });
        return rows;
    }
}
