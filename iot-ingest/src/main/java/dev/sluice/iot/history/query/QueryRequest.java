package dev.sluice.iot.history.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.PointPattern;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The body of a query. Times are ISO 8601 or epoch milliseconds.
 *
 * @param bucket without one, the whole range is one bucket
 * @param maxGap the longest that a value holds. Without it, each point's own pace decides
 * @param edges whether a counter's step counts where it ends, which is the default, or is shared out over its time
 * @param labels narrows the points and the formulas to the devices that have them
 * @param during the hours that count
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record QueryRequest(
        @Nullable List<PointPattern> points,

        @Nullable Object from,

        @Nullable Object to,

        @Nullable String bucket,
        @Nullable String timeZone,
        @Nullable List<String> aggregates,
        @Nullable Duration maxGap,
        @Nullable EdgeRule edges,
        @Nullable Map<String, String> labels,
        @Nullable Map<String, String> formulas,
        @Nullable String during) {
    /** Fewer digits would be seconds, which read as January 1970. */
    private static final Pattern EPOCH_MILLIS = Pattern.compile("0|\\d{11,14}");

    public QueryRequest naming(@Nullable List<PointPattern> patterns, @Nullable Map<String, String> expressions) {
        return new QueryRequest(
                patterns, from, to, bucket, timeZone, aggregates, maxGap, edges, labels, expressions, during);
    }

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
