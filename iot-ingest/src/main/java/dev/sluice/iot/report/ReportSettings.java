package dev.sluice.iot.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.CronTimes;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.history.query.QueryRequest;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a user states about a report.
 *
 * @param query as for {@code POST /values/query}, without a range
 * @param waitFor the longest that it waits for a site whose backlog is still coming
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties({"tenant", "name", "nextAt", "runs", "warnings"})
record ReportSettings(
        @Nullable QueryRequest query,
        @Nullable ReportPeriod period,
        @Nullable String cron,
        @Nullable String timeZone,
        @Nullable String action,
        @Nullable Map<String, Object> item,
        @Nullable Duration waitFor) {

    private static final Duration USUAL_WAIT = Duration.ofHours(6);

    enum ReportPeriod {
        PREVIOUS_DAY,
        PREVIOUS_WEEK,
        PREVIOUS_MONTH
    }

    /** From the start of {@code first} to that of {@code next}. */
    record Days(LocalDate first, LocalDate next, ZoneId zone) {
        Instant from() {
            return first.atStartOfDay(zone).toInstant();
        }

        Instant to() {
            return next.atStartOfDay(zone).toInstant();
        }
    }

    /** With its defaults. */
    ReportSettings checked() {
        QueryRequest asked = required("query", query);
        if (asked.from() != null || asked.to() != null) {
            throw Problem.invalid("query", "takes its range from period, so leave from and to out.");
        }
        if (asked.timeZone() != null && !asked.timeZone().equals(timeZone)) {
            throw Problem.invalid("query.timeZone", "differs from the report's. Leave it out.");
        }
        required(
                "query.aggregates",
                asked.aggregates() == null || asked.aggregates().isEmpty() ? null : asked.aggregates());
        CronTimes.parse(required("cron", cron), required("timeZone", timeZone));
        if (item != null && item.containsKey("attachment")) {
            throw Problem.invalid("item.attachment", "is the report's own file. Leave it out.");
        }
        return new ReportSettings(
                asked,
                required("period", period),
                cron,
                timeZone,
                Names.check("action", action),
                item,
                Durations.within(
                        "waitFor", requireNonNullElse(waitFor, USUAL_WAIT), Duration.ZERO, Duration.ofDays(7)));
    }

    ReportSettings with(QueryRequest other) {
        return new ReportSettings(other, period, cron, timeZone, action, item, waitFor);
    }

    Instant nextAfter(Instant time) {
        return CronTimes.parse(requireNonNull(cron), requireNonNull(timeZone))
                .after(time)
                .orElseThrow();
    }

    /** The last whole period before a time. A week starts on Monday. */
    Days periodBefore(Instant time) {
        ZoneId zone = Times.zone(timeZone);
        LocalDate today = LocalDate.ofInstant(time, zone);
        return switch (requireNonNull(period)) {
            case PREVIOUS_DAY -> new Days(today.minusDays(1), today, zone);
            case PREVIOUS_WEEK ->
                new Days(today.with(DayOfWeek.MONDAY).minusWeeks(1), today.with(DayOfWeek.MONDAY), zone);
            case PREVIOUS_MONTH -> new Days(today.withDayOfMonth(1).minusMonths(1), today.withDayOfMonth(1), zone);
        };
    }

    private static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw Problem.invalid(field, "is required.");
        }
        return value;
    }
}
