package dev.sluice.bulk.http;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.http.Reply;
import dev.sluice.core.http.SignedPoster;
import dev.sluice.core.problem.Problem;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Reads a target's reply as results. */
final class Replies {

    private Replies() {}

    static ItemResult of(Reply reply, Instant now) {
        JsonNode response = reply.body().isBlank() ? null : ExactJson.parseOrQuote(reply.body());
        return reply.isSuccess()
                ? ItemResult.succeeded(response)
                : failure(reply, now).withResponse(response);
    }

    /** A 2xx reply to a batch may list failures. One that can't be read must not pass for a success. */
    static List<ItemResult> ofBatch(Reply reply, List<Item> items) {
        if (reply.truncated()) {
            return unreadable(items, "is over " + SignedPoster.MAX_REPLY_BYTES + " bytes");
        }
        JsonNode body = ExactJson.parseOrQuote(reply.body());
        if (body.isString() && reply.body().stripLeading().startsWith("{")) {
            return unreadable(items, "is not valid JSON");
        }
        JsonNode failures = body.path("failures");
        if (!failures.isArray() && !failures.isMissingNode() && !failures.isNull()) {
            return unreadable(items, "has failures that are not an array");
        }
        Map<Integer, ItemResult> results = new LinkedHashMap<>();
        items.forEach(item -> results.put(item.index(), ItemResult.succeeded()));
        for (JsonNode failure : failures) {
            JsonNode index = failure.path("index");
            if (!index.isInt() || results.replace(index.intValue(), rejection(failure.path("error"))) == null) {
                return unreadable(
                        items, "lists the failure " + Problem.quote(failure) + ", whose index was not in the batch");
            }
        }
        return List.copyOf(results.values());
    }

    private static ItemResult rejection(JsonNode error) {
        String text = error.isString()
                ? error.asString()
                : error.isMissingNode() ? "the target gave no reason" : error.toString();
        return ItemResult.failed("rejected", text);
    }

    private static List<ItemResult> unreadable(List<Item> items, String fault) {
        return Collections.nCopies(
                items.size(), ItemResult.failed("bad-reply", "the target answered 2xx, but its reply " + fault));
    }

    private static ItemResult failure(Reply reply, Instant now) {
        int status = reply.status();
        String code = "http-" + status;
        String error = "the target answered " + status + (status / 100 == 3 ? "; redirects are not followed" : "");
        if (status != 408 && status != 429 && status < 500) {
            return ItemResult.failed(code, error);
        }
        return reply.retryAfter(now)
                .map(wait -> ItemResult.deferred(wait, code, error))
                .orElseGet(() -> status == 429 || status == 503
                        ? ItemResult.overloaded(code, error)
                        : ItemResult.unavailable(code, error));
    }
}
