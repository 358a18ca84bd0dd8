package dev.sluice.bulk.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.http.Reply;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RepliesTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private record Sent(String id, int index, String json, JsonNode value) implements Item {}

    @ParameterizedTest
    @CsvSource({
        "200,SUCCEEDED",
        "204,SUCCEEDED",
        "301,FAILED",
        "400,FAILED",
        "404,FAILED",
        "408,UNAVAILABLE",
        "429,OVERLOADED",
        "500,UNAVAILABLE",
        "503,OVERLOADED"
    })
    void theStatusDecides(int status, ItemResult.Kind kind) {
        assertThat(single(new Reply(status, "", Reply.Extent.WHOLE, null)).kind())
                .isEqualTo(kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"90", "Tue, 01 Jan 2030 00:01:30 GMT"})
    void retryAfterIsSecondsOrADate(String header) {
        ItemResult result = single(new Reply(503, "", Reply.Extent.WHOLE, header));

        assertThat(result.kind()).isEqualTo(ItemResult.Kind.DEFERRED);
        assertThat(result.retryAfter()).hasSeconds(90);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "OK",
                "{}",
                "[1]",
                "{\"failures\": null}",
                "{\"failures\": []}",
                "{\"failures\": 0}",
                "{\"note\": \"no failures\"}",
                "{\"item\": {\"failures\": [3]}}"
            })
    void aBatchSucceedsUnlessFailuresAreListed(String body) {
        assertThat(batch(body))
                .extracting(ItemResult::kind)
                .containsExactly(ItemResult.Kind.SUCCEEDED, ItemResult.Kind.SUCCEEDED);
        assertThat(single(ok(body)).kind()).isEqualTo(ItemResult.Kind.SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"failures\": [{\"index\": 0}]}",
                "{\"failures\": [{}]}",
                "{\"failures\": 1}",
                "{\"failures\": [{\"ind",
                "Warning: deprecated\n{\"failures\": [{\"index\": 100}]}",
                "{\"ok\": true}\n{\"failures\": [{\"index\": 100}]}",
                "{\"failures\": [{\"index\": 100}], \"failures\": []}",
                "{\"Failures\": [{\"Index\": 100}]}",
                "{\"data\": {\"failures\": [{\"index\": 100}]}}",
                "[{\"failures\": [{\"index\": 100}]}]",
                "\"{\\\"failures\\\": [{\\\"index\\\": 100}]}\"",
                "\u001f\uFFFD\b\0",
                "{\0\"\0f\0a\0i\0l\0u\0r\0e\0s\0"
            })
    void failuresThatCannotBeReadAreNoSuccess(String body) {
        assertThat(batch(body)).extracting(ItemResult::errorCode).containsExactly("bad-reply", "bad-reply");
        assertThat(single(ok(body)).errorCode()).isEqualTo("bad-reply");
    }

    private static Reply ok(String body) {
        return new Reply(200, body, Reply.Extent.WHOLE, null);
    }

    private static ItemResult single(Reply reply) {
        return Replies.judge(reply, List.of(new Sent("a", 100, "{}", null)), false, NOW)
                .get(0);
    }

    private static List<ItemResult> batch(String body) {
        return Replies.judge(
                ok(body), List.of(new Sent("a", 100, "{}", null), new Sent("b", 101, "{}", null)), true, NOW);
    }
}
