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
        assertThat(Replies.of(new Reply(status, "", false, null), NOW).kind()).isEqualTo(kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"90", "Tue, 01 Jan 2030 00:01:30 GMT"})
    void retryAfterIsSecondsOrADate(String header) {
        ItemResult result = Replies.of(new Reply(503, "", false, header), NOW);

        assertThat(result.kind()).isEqualTo(ItemResult.Kind.DEFERRED);
        assertThat(result.retryAfter()).hasSeconds(90);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "OK", "{}", "[1]", "{\"failures\": null}", "{\"failures\": []}"})
    void aBatchSucceedsUnlessFailuresAreListed(String body) {
        assertThat(batch(body))
                .extracting(ItemResult::kind)
                .containsExactly(ItemResult.Kind.SUCCEEDED, ItemResult.Kind.SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"failures\": [{\"index\": 0}]}",
                "{\"failures\": [{}]}",
                "{\"failures\": 1}",
                "{\"failures\": [{\"ind"
            })
    void failuresThatCannotBeReadAreNoSuccess(String body) {
        assertThat(batch(body)).extracting(ItemResult::errorCode).containsExactly("bad-reply", "bad-reply");
    }

    private static List<ItemResult> batch(String body) {
        return Replies.ofBatch(
                new Reply(200, body, false, null),
                List.of(new Sent("a", 100, "{}", null), new Sent("b", 101, "{}", null)));
    }
}
