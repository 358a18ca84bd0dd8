package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.MediaType;

class JsonRecordsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":9007199254740993}\n{\"b\":[1.10,\"é\"]}\n",
                "\uFEFF\r\n{\"a\": 9007199254740993}\r\n\r\n{\"b\":[1.10,\"\\u00e9\"]}",
                "[\n  {\"a\": 9007199254740993},\n  {\"b\": [1.10, \"é\"]}\n]\n"
            })
    void linesAndArraysGiveTheSameRecordsWithEveryDigit(String file) {
        assertThat(read(file)).containsExactly("{\"a\":9007199254740993}", "{\"b\":[1.10,\"é\"]}");
    }

    @Test
    void anUnclosedRecordIsReportedOnItsOwnLine() {
        assertThatThrownBy(() -> read("{}\n{\"a\":1\n{}\n")).hasMessageStartingWith("line 2: this is not valid JSON");
    }

    @Test
    void anArrayThatIsCutShortOrFollowedByMoreIsRefused() {
        assertThatThrownBy(() -> read("[{},\n{}")).hasMessageStartingWith("line 2:");
        assertThatThrownBy(() -> read("[{}]\n{}")).hasMessage("line 2: there is more after the end of the array.");
    }

    @Test
    void sizeAndNestingPastTheirLimitsAreTooLarge() {
        for (String record : List.of(
                "\"" + "x".repeat(1001) + "\"", "\"" + "x".repeat(90_000) + "\"", "[".repeat(70) + "]".repeat(70))) {
            assertThatThrownBy(() -> read("{}\n" + record)).isInstanceOfSatisfying(Problem.class, problem -> {
                assertThat(problem.status()).isEqualTo(413);
                assertThat(problem.detail()).startsWith("line 2:");
            });
        }
    }

    @Test
    void theSizeLimitCountsInflatedBytesAndACutArchiveIsRefused() throws IOException {
        byte[] small = gzip("{}\n".repeat(10));

        assertThat(read(small, true)).hasSize(10);
        assertThatThrownBy(() -> read(gzip("{}\n".repeat(50_000)), true))
                .hasMessageContaining("over the limit of 100000 bytes");
        assertThatThrownBy(() -> read(Arrays.copyOf(small, small.length - 6), true))
                .hasMessageContaining("cut short");
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static List<String> read(String file) {
        return read(file.getBytes(UTF_8), false);
    }

    private static List<String> read(byte[] file, boolean gzipped) {
        JsonRecords records = new JsonRecords(
                new Upload(new ByteArrayInputStream(file), MediaType.APPLICATION_JSON, gzipped, 100_000).reader(),
                true,
                1000);
        List<String> texts = new ArrayList<>();
        while (records.next()) {
            texts.add(records.text());
        }
        return texts;
    }
}
