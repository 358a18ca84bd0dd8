package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.WireFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * One entry of a rule's {@code notify}.
 *
 * @param after null for at once
 * @param item further fields for the action, such as an address
 * @param onClear whether it also says when an alarm that it has told of clears
 */
record NotifyStep(
        @Nullable String action,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Duration after,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, Object> item,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String activeDuring,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean onClear) {
    private static final int MAX_STEPS = 10;
    private static final int MAX_CHARS = 16 * 1024;
    private static final JsonMapper JSON = WireFormat.mapper();

    static List<NotifyStep> check(@Nullable List<NotifyStep> given, Supplier<ZoneId> zone) {
        List<NotifyStep> steps = requireNonNullElse(given, List.of());
        if (steps.size() > MAX_STEPS || JSON.writeValueAsString(steps).length() > MAX_CHARS) {
            throw Problem.invalid(
                    "notify", "takes up to " + MAX_STEPS + " steps, of " + MAX_CHARS / 1024 + " KB together.");
        }
        for (int i = 0; i < steps.size(); i++) {
            NotifyStep step = requireNonNullElse(steps.get(i), new NotifyStep(null, null, null, null, null));
            Names.check("notify[" + i + "].action", step.action());
            Durations.within("notify[" + i + "].after", step.delay(), Duration.ZERO, Duration.ofDays(30));
            if (step.activeDuring() != null) {
                var unused = new Hours("notify[" + i + "].activeDuring", step.activeDuring(), zone.get());
            }
        }
        return List.copyOf(steps);
    }

    static String toJson(List<NotifyStep> steps) {
        return JSON.writeValueAsString(steps);
    }

    static List<NotifyStep> fromJson(String stored) {
        return List.of(JSON.readValue(stored, NotifyStep[].class));
    }

    /** The first moment from now on at which it may send. */
    Instant opensAt(Instant now, ZoneId zone) {
        return activeDuring == null ? now : new Hours("activeDuring", activeDuring, zone).firstFrom(now);
    }

    Duration delay() {
        return requireNonNullElse(after, Duration.ZERO);
    }
}
