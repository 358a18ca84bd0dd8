package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Replies as servers really send them. */
class RepliesIT {

    private static final String FAILURES = "{\"failures\": [{\"index\": 0, \"error\": \"Müller\"}]}";

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    static Stream<Answer> readable() throws IOException {
        ByteArrayOutputStream gzipped = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(gzipped)) {
            out.write(FAILURES.getBytes(UTF_8));
        }
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(deflated)) {
            out.write(FAILURES.getBytes(UTF_8));
        }
        return Stream.of(
                new Answer(200, Map.of(), FAILURES),
                new Answer(200, Map.of(), "\uFEFF" + FAILURES),
                new Answer(200, Map.of(), FAILURES, StandardCharsets.UTF_16),
                new Answer(
                        200,
                        Map.of("Content-Type", "application/json; charset=ISO-8859-1"),
                        FAILURES,
                        StandardCharsets.ISO_8859_1),
                new Answer(
                        200,
                        Map.of("Content-Type", "application/json; charset=no such", "Content-Encoding", "UTF-8"),
                        FAILURES),
                Answer.ofBytes(Map.of("Content-Encoding", "gzip"), gzipped.toByteArray()),
                Answer.ofBytes(Map.of("Content-Encoding", "deflate"), deflated.toByteArray()));
    }

    static Stream<Answer> unreadable() {
        return Stream.of(
                new Answer(200, Map.of(), "Warning: deprecated\n" + FAILURES),
                new Answer(200, Map.of("Content-Encoding", "gzip"), "not gzip"),
                new Answer(200, Map.of("Content-Encoding", "br"), "OK"));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void listedFailuresAreFoundHoweverTheReplyIsEncoded(Answer answer) {
        target.behave(call -> answer);

        assertThat(run(2, 2)).map(result -> result.get("error").stringValue("")).containsExactly("Müller", "");
        assertThat(run(1, 1)).map(result -> result.get("errorCode").asString()).containsExactly("rejected");
    }

    @ParameterizedTest
    @MethodSource("unreadable")
    void aReplyThatCannotBeReadIsNoSuccessAndIsNotRepeated(Answer answer) {
        target.behave(call -> answer);

        assertThat(run(2, 2))
                .map(result -> result.get("errorCode").asString())
                .containsExactly("bad-reply", "bad-reply");
        assertThat(run(1, 1)).map(result -> result.get("errorCode").asString()).containsExactly("bad-reply");
        assertThat(target.calls()).hasSize(2);
    }

    @Test
    void aLargeBatchMayGiveAReasonForMostOfItsItems() {
        target.behave(call -> new Answer(
                200,
                Map.of(),
                IntStream.range(0, 600)
                        .mapToObj(index -> "{\"index\": %d, \"error\": \"%s\"}".formatted(index, "e".repeat(100)))
                        .collect(Collectors.joining(",", "{\"failures\": [", "]}"))));

        assertThat(run(1000, 1000).stream()
                        .collect(Collectors.groupingBy(
                                result -> result.get("status").asString(), Collectors.counting())))
                .isEqualTo(Map.of("failed", 600L, "succeeded", 400L));
    }

    private List<JsonNode> run(int items, int batchSize) {
        Group group = Bulk.to(target, Map.of("batchSize", batchSize)).submit(items);
        group.awaitEnd();
        return group.results("");
    }
}
