package dev.sluice.iot.history.query;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Cuts a range into buckets by the clock and the calendar of a time zone. */
final class BucketEdges {
    private static final Pattern CALENDAR = Pattern.compile("([1-9]\\d{0,3})(w|mo|y)");
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final LocalDate A_MONDAY = LocalDate.of(1970, 1, 5);
    private static final LocalDate A_NEW_YEAR = LocalDate.of(2000, 1, 1);

    private BucketEdges() {}

    /** {@code from}, each start of a bucket after it, and {@code to}. It stops at {@code most} buckets and one more. */
    static long[] of(long from, long to, @Nullable String bucket, ZoneId zone, int most) {
        LongUnaryOperator next = bucket == null ? at -> to : stepOf(bucket, zone);
        return LongStream.concat(LongStream.iterate(from, at -> at < to, next).limit(most + 1L), LongStream.of(to))
                .toArray();
    }

    /** Whether a whole bucket starts at this time. */
    static boolean isStart(long at, String bucket, ZoneId zone) {
        return stepOf(bucket, zone).applyAsLong(at - 1) == at;
    }

    private static LongUnaryOperator stepOf(String bucket, ZoneId zone) {
        Matcher calendar = CALENDAR.matcher(bucket);
        if (calendar.matches()) {
            long count = Long.parseLong(calendar.group(1));
            return switch (calendar.group(2)) {
                case "w" -> byDate(A_MONDAY, ChronoUnit.DAYS, 7 * count, zone);
                case "mo" -> byDate(A_NEW_YEAR, ChronoUnit.MONTHS, count, zone);
                default -> byDate(A_NEW_YEAR, ChronoUnit.MONTHS, 12 * count, zone);
            };
        }
        long width = widthOf(bucket);
        return width % DAY == 0
                ? byDate(LocalDate.EPOCH, ChronoUnit.DAYS, width / DAY, zone)
                : at -> nextOnTheClock(at, width, zone.getRules());
    }

    private static long widthOf(String bucket) {
        try {
            return Durations.within("bucket", Durations.parse(bucket), Duration.ofMillis(1), Duration.ofDays(366))
                    .toMillis();
        } catch (IllegalArgumentException e) {
            throw Problem.invalid(
                    "bucket",
                    Problem.quote(bucket) + " is not a bucket. Write it like 30s, 15m, 1h, 1d, 1w, 1mo or 1y.");
        }
    }

    private static LongUnaryOperator byDate(LocalDate origin, ChronoUnit unit, long count, ZoneId zone) {
        return at -> {
            LocalDate date = LocalDate.ofInstant(Instant.ofEpochMilli(at), zone);
            long index = Math.floorDiv(
                    unit.between(origin, unit == ChronoUnit.MONTHS ? date.withDayOfMonth(1) : date), count);
            // Where the clock is put back across midnight, the next date has begun already.
            return LongStream.iterate(index + 1, later -> later + 1)
                    .map(later -> origin.plus(later * count, unit)
                            .atStartOfDay(zone)
                            .toInstant()
                            .toEpochMilli())
                    .filter(start -> start > at)
                    .findFirst()
                    .orElseThrow();
        };
    }

    /** When the wall clock next shows a multiple of {@code width}, or jumps over one. */
    private static long nextOnTheClock(long at, long width, ZoneRules rules) {
        Instant now = Instant.ofEpochMilli(at);
        long offset = 1000L * rules.getOffset(now).getTotalSeconds();
        long next = (Math.floorDiv(at + offset, width) + 1) * width - offset;
        ZoneOffsetTransition change = rules.nextTransition(now);
        if (change == null || next < change.getInstant().toEpochMilli()) {
            return next;
        }
        long changesAt = change.getInstant().toEpochMilli();
        long shownAfter = changesAt + 1000L * change.getOffsetAfter().getTotalSeconds();
        boolean reached = next + offset <= shownAfter || Math.floorMod(shownAfter, width) == 0;
        return reached ? changesAt : nextOnTheClock(changesAt, width, rules);
    }
}
