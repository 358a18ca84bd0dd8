package dev.sluice.app.webhook;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One try at a delivery: the reply's status, or why there was none. */
record Attempt(
        Instant at, @Nullable Integer status, @Nullable String error) {
    boolean succeeded() {
        return status != null && status / 100 == 2;
    }
}
