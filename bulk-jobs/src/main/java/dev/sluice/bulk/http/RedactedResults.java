package dev.sluice.bulk.http;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.secret.Redactor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Takes secrets out of results. */
public final class RedactedResults {
    private RedactedResults() {}

    /** Items that shared a result still do, so that a batch's reply is kept once. */
    public static List<ItemResult> of(List<ItemResult> results, Redactor redactor) {
        if (redactor.equals(Redactor.NONE)) {
            return results;
        }
        Map<ItemResult, ItemResult> redacted = new HashMap<>();
        return results.stream()
                .map(result -> redacted.computeIfAbsent(result, any -> redact(result, redactor)))
                .toList();
    }

    private static ItemResult redact(ItemResult result, Redactor redactor) {
        String error = result.error();
        JsonNode response = result.response();
        JsonNode kept = result.kept();
        return result.withError(error == null ? null : redactor.text(error))
                .withResponse(response == null ? null : redactor.json(response))
                .withKept(kept == null ? null : redactor.json(kept));
    }
}
