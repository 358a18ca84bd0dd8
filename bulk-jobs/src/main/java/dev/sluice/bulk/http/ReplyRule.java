package dev.sluice.bulk.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a reply means that has this status and these values.
 *
 * @param status a code or a list of them
 * @param waitFrom a JSON pointer or a header's name, where the reply says how long to wait
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReplyRule(
        @Nullable JsonNode status,

        @Schema(type = "object") @Nullable JsonNode when,
        @Nullable Then then,
        @Nullable String waitFrom) {
    public enum Then {
        SUCCEED,
        FAIL,
        RETRY,
        WAIT,
        UNAUTHORIZED,
        SPLIT
    }
}
