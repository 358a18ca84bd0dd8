package dev.sluice.bulk.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One line of the results. {@code response} and {@code item} are JSON text. {@code line} is null where none was stored.
 *
 * @param rule which of the action's rules made it a success
 */
record ItemReport(
        int index,
        @Nullable Long line,
        ItemStatus status,
        int attempts,
        @Nullable String errorCode,
        @Nullable String error,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String rule,

        @JsonRawValue @Schema(implementation = JsonNode.class) @Nullable
        String response,

        @JsonRawValue @Schema(implementation = JsonNode.class)
        String item,

        @JsonInclude(JsonInclude.Include.NON_NULL) @JsonRawValue @Schema(implementation = JsonNode.class) @Nullable
        String kept,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Failures.FailedAttempt> failedAttempts) {
    static final List<String> COLUMNS =
            List.of("index", "status", "attempts", "errorCode", "error", "response", "item");

    static ItemReport of(TaskGroup group, int index, @Nullable Long line, @Nullable Outcome outcome, String item) {
        if (outcome != null) {
            boolean succeeded = outcome.status() == ItemStatus.SUCCEEDED;
            return new ItemReport(
                    index,
                    line,
                    outcome.status(),
                    outcome.attempts(),
                    outcome.errorCode(),
                    succeeded ? null : outcome.error(),
                    succeeded ? outcome.error() : null,
                    outcome.response(),
                    item,
                    outcome.kept(),
                    null);
        }
        // Only a cancel ends the first round with items that were never attempted.
        return new ItemReport(
                index,
                line,
                group.ended() || group.round() > 1 ? ItemStatus.CANCELLED : ItemStatus.PENDING,
                0,
                null,
                null,
                null,
                null,
                item,
                null,
                null);
    }

    ItemReport with(List<Failures.FailedAttempt> failed) {
        return new ItemReport(index, line, status, attempts, errorCode, error, rule, response, item, kept, failed);
    }

    List<@Nullable Object> cells() {
        return Arrays.asList(index, WireNames.of(status), attempts, errorCode, error, response, item);
    }
}
