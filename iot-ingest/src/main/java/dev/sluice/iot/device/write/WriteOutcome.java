package dev.sluice.iot.device.write;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What came of a write.
 *
 * @param failure null if the device confirmed the write
 * @param previous what the point read before the write was first sent; null if it never was
 */
public record WriteOutcome(
        @Nullable WriteFailure failure,
        @Nullable String error,
        @Nullable JsonNode previous,
        @Nullable JsonNode readBack) {

    static WriteOutcome failed(WriteFailure failure, String error) {
        return new WriteOutcome(failure, error, null, null);
    }

    static WriteOutcome withdrawn() {
        return failed(WriteFailure.WITHDRAWN, "The group was paused or cancelled.");
    }

    static WriteOutcome superseded() {
        return failed(WriteFailure.SUPERSEDED, "A newer write to this point came first.");
    }
}
