package dev.sluice.bulk.rest;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.http.Replies;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.http.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads an API's reply by its status, and then as the registration says. */
public final class ReplyJudge {
    static final int UNAUTHORIZED = 401;
    private static final int MULTI_STATUS = 207;

    private final SuccessRule rule;
    private final @Nullable BatchJudge batch;

    /** Throws a {@link Problem} that names the field at fault. */
    public ReplyJudge(@Nullable JsonNode succeedsWhen, @Nullable String errorFrom, @Nullable ItemResults results) {
        rule = new SuccessRule("", succeedsWhen, errorFrom);
        batch = results == null ? null : new BatchJudge(results);
    }

    void check(Values item) {
        if (batch != null) {
            batch.check(item);
        }
    }

    List<ItemResult> judge(Reply reply, List<Values> items, Instant now) {
        JsonNode body = reply.body().isBlank() ? MissingNode.getInstance() : ExactJson.parseOrQuote(reply.body());
        Optional<ItemResult> failure =
                reply.isSuccess() ? faultInBody(reply, body) : Optional.of(byStatus(reply, body, now));
        if (failure.isPresent()) {
            return Collections.nCopies(items.size(), failure.get().withResponse(body));
        }
        if (batch != null) {
            return batch.judge(body, items);
        }
        List<ItemResult> results = new ArrayList<>(Collections.nCopies(items.size(), ItemResult.succeeded()));
        if (!body.isMissingNode()) {
            results.set(0, ItemResult.succeeded(body));
        }
        return results;
    }

    private Optional<ItemResult> faultInBody(Reply reply, JsonNode body) {
        if (batch == null && !rule.expectsAnything()) {
            return reply.status() == MULTI_STATUS
                    ? Optional.of(Replies.unreadable(
                            "is a 207, which may list failures, and the action has no results or succeedsWhen"))
                    : Optional.empty();
        }
        if (reply.extent() == Reply.Extent.TRUNCATED) {
            return Optional.of(
                    Replies.unreadable("is over the limit of 64 KB, and for a batch 4 KB more for each item"));
        }
        if (reply.extent() != Reply.Extent.WHOLE || body.isString() || body.isMissingNode()) {
            return Optional.of(Replies.unreadable("is not JSON with distinct keys"));
        }
        return rule.fault(body).map(reason -> ItemResult.failed("rejected", reason));
    }

    private ItemResult byStatus(Reply reply, JsonNode body, Instant now) {
        ItemResult failure = reply.status() == UNAUTHORIZED
                ? ItemResult.unauthorized("http-401", "the target refused the credentials")
                : Replies.failure(reply, now);
        return rule.reason(body).map(failure::withError).orElseGet(() -> Replies.withReason(failure, body));
    }
}
