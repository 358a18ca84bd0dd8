package dev.sluice.bulk.pull;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a worker says of a job. {@code failures} name the items of a batch that did not succeed with the rest. */
record WorkerResult(
        @Nullable String token,
        @Nullable Status status,
        @Nullable String error,
        @Nullable JsonNode response,
        @Nullable List<@Nullable ItemFailure> failures) {

    private static final String CODE = "worker";

    enum Status {
        SUCCEEDED,
        FAILED,
        RETRY
    }

    /** It names its item by {@code id} or by {@code index}. */
    record ItemFailure(
            @Nullable String id,
            @Nullable Integer index,
            @Nullable String error,
            @Nullable Boolean retry) {

        boolean names(Item item) {
            return id != null
                    ? id.equals(item.id())
                    : Integer.valueOf(item.index()).equals(index);
        }
    }

    /** One result for each item. A failure that names none of them leaves all in doubt, so none counts as a success. */
    List<ItemResult> of(List<Item> items) {
        if (status != Status.SUCCEEDED) {
            return Collections.nCopies(
                    items.size(), failure(error, status == Status.RETRY).withResponse(response));
        }
        var results = new ArrayList<>(Collections.nCopies(items.size(), ItemResult.succeeded()));
        results.set(0, ItemResult.succeeded(response));
        for (ItemFailure failed : failures == null ? List.<ItemFailure>of() : failures) {
            int place = IntStream.range(0, items.size())
                    .filter(i -> failed != null && failed.names(items.get(i)))
                    .findFirst()
                    .orElse(-1);
            if (failed == null || place < 0) {
                return Collections.nCopies(
                        items.size(),
                        ItemResult.failed(
                                "bad-result",
                                "the worker reported a failure that names no item of this job, so it is not known which succeeded"));
            }
            results.set(place, failure(failed.error(), Boolean.TRUE.equals(failed.retry())));
        }
        return results;
    }

    private static ItemResult failure(@Nullable String error, boolean retry) {
        String text = requireNonNullElse(error, "the worker gave no reason");
        return retry ? ItemResult.retryable(CODE, text) : ItemResult.failed(CODE, text);
    }
}
