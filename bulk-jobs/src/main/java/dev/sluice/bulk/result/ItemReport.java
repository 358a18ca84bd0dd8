package dev.sluice.bulk.result;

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

/** One line of the results. {@code response} and {@code item} are JSON text. */
record ItemReport(
        int index,
        ItemStatus status,
        int attempts,
        @Nullable String errorCode,
        @Nullable String error,

        @JsonRawValue @Schema(implementation = JsonNode.class) @Nullable
        String response,

        @JsonRawValue @Schema(implementation = JsonNode.class)
        String item) {

    static final List<String> COLUMNS =
            List.of("index", "status", "attempts", "errorCode", "error", "response", "item");

    static ItemReport of(TaskGroup group, int index, @Nullable Outcome outcome, String item) {
        if (outcome != null) {
            return new ItemReport(
                    index,
                    outcome.status(),
                    outcome.attempts(),
                    outcome.errorCode(),
                    outcome.error(),
                    outcome.response(),
                    item);
        }
        // Only a cancel ends the first round with items that were never attempted.
        return new ItemReport(
                index,
                group.ended() || group.round() > 1 ? ItemStatus.CANCELLED : ItemStatus.PENDING,
                0,
                null,
                null,
                null,
                item);
    }

    List<@Nullable Object> cells() {
        return Arrays.asList(index, WireNames.of(status), attempts, errorCode, error, response, item);
    }
}
