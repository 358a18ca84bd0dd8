package dev.sluice.iot.history.query;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.PointPattern;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The body of a query. Times are ISO 8601 or epoch milliseconds.
 *
 * @param bucket without one, the whole range is one bucket
 * @param maxGap the longest that a value holds. Without it, each point's own pace decides
 * @param edges whether a counter's step counts where it ends, which is the default, or is shared out over its time
 */
record QueryRequest(
        @Nullable List<PointPattern> points,

        @Schema(oneOf = {String.class, Long.class}) @Nullable
        Object from,

        @Schema(oneOf = {String.class, Long.class}) @Nullable
        Object to,

        @Nullable String bucket,
        @Nullable String timeZone,
        @Nullable List<String> aggregates,
        @Nullable Duration maxGap,
        @Nullable EdgeRule edges) {
    /** Fewer digits would be seconds, which read as January 1970. */
    private static final Pattern EPOCH_MILLIS = Pattern.compile("0|\\d{11,14}");

    long fromMillis() {
        return millisOf("from", from);
    }

    long toMillis() {
        long millis = millisOf("to", to);
        if (millis <= fromMillis()) {
            throw Problem.invalid("to", "must be after from.");
        }
        return millis;
    }

    private static long millisOf(String field, @Nullable Object time) {
        if (time == null) {
            throw Problem.invalid(field, "is required, as in 2030-01-31T09:00:00Z or in epoch milliseconds.");
        }
        String text = time.toString();
        try {
            return EPOCH_MILLIS.matcher(text).matches()
                    ? Long.parseLong(text)
                    : Times.parse(text).toEpochMilli();
        } catch (IllegalArgumentException e) {
            throw Problem.invalid(field, e.getMessage() + " Epoch times are in milliseconds.");
        }
    }
}
