package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.Times;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.PointPattern;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of a rule's PUT. {@code threshold} is a number, or for {@code equals} also a boolean or a string. */
@JsonIgnoreProperties({"tenant", "name", "matchedPoints", "warnings"})
record RuleRequest(
        @Nullable List<PointPattern> points,
        @Nullable Condition condition,
        @Nullable Object threshold,
        @Nullable Double clearAt,
        @JsonProperty("for") @Nullable Duration delay,
        @Nullable Severity severity,
        @JsonProperty("notify") @Nullable List<NotifyStep> steps,
        @Nullable String timeZone,
        @Nullable String activeDuring,
        @Nullable String message) {

    private static final int MAX_TEXT = 1024;

    /** Refuses every combination that would never raise, or would ignore a field. */
    Trigger trigger() {
        if (condition == null) {
            throw Problem.invalid("condition", "is required. Use " + WireNames.choices(Condition.class) + ".");
        }
        String kind = WireNames.of(condition);
        switch (condition) {
            case ABOVE, BELOW -> checkLimits(condition == Condition.ABOVE ? 1 : -1, kind);
            case EQUALS -> {
                boolean fits = isNumber(threshold)
                        || threshold instanceof Boolean
                        || (threshold instanceof String text && text.length() <= MAX_TEXT);
                require(fits, "threshold", "must be the number, boolean or string that raises the alarm.");
            }
            case STALE, BAD_QUALITY, OFFLINE ->
                require(
                        threshold == null,
                        "threshold",
                        "has no meaning for " + kind + ". Leave it out, and put a duration in for.");
        }
        require(
                clearAt == null || condition == Condition.ABOVE || condition == Condition.BELOW,
                "clearAt",
                "has a meaning only for above and below.");
        boolean stale = condition == Condition.STALE;
        require(!stale || delay != null, "for", "is required for stale: it is how long a point may stay silent.");
        Duration least = stale ? Duration.ofMillis(100) : Duration.ZERO;
        return new Trigger(
                condition,
                threshold,
                clearAt,
                Durations.within("for", requireNonNullElse(delay, Duration.ZERO), least, Duration.ofDays(365))
                        .toMillis(),
                activeDuring == null ? null : new Hours("activeDuring", activeDuring, zoneOfHours()));
    }

    /** Hours on the wrong clock would keep people uninformed, so no zone is assumed. */
    ZoneId zoneOfHours() {
        require(timeZone != null, "timeZone", "is required with activeDuring, as in Europe/Berlin.");
        return Times.zone(timeZone);
    }

    @Nullable
    String checkedMessage() {
        return message == null || message.isBlank() ? null : AlarmController.checkedText("message", message.strip());
    }

    private void checkLimits(int direction, String kind) {
        if (!(threshold instanceof Number limit && isNumber(limit))) {
            throw Problem.invalid("threshold", "must be a number for " + kind + ".");
        }
        require(
                clearAt == null || (Double.isFinite(clearAt) && direction * clearAt <= direction * limit.doubleValue()),
                "clearAt",
                clearAt + " is " + kind + " the threshold, " + limit + ". It must lie on the normal side.");
    }

    private static boolean isNumber(@Nullable Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue());
    }

    private static void require(boolean holds, String field, String message) {
        if (!holds) {
            throw Problem.invalid(field, message);
        }
    }
}
