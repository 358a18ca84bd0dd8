package dev.sluice.core.wire;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;

/**
 * The times of a five-field cron expression in a zone.
 *
 * @param fixed whether neither its minute nor its hour starts with a star. As in cron, such a time comes at the change if the
 *     clock skips it, and only the first time if the clock repeats it. The others follow the clock through its changes
 */
public record CronTimes(List<CronExpression> either, ZoneId zone, boolean fixed) {
    private static final String EXAMPLE =
            " Write minute, hour, day of month, month and day of week, such as 30 22 * * 1-5.";

    /** Throws a {@link Problem} that names the field at fault. */
    public static CronTimes parse(String cron, String timeZone) {
        List<String> fields = List.of(cron.strip().split("\\s+"));
        if (fields.size() != 5 || cron.length() > 255) {
            throw Problem.invalid("cron", Problem.quote(cron) + " is not five fields." + EXAMPLE);
        }
        try {
            boolean fixed = !fields.get(0).startsWith("*") && !fields.get(1).startsWith("*");
            CronTimes times = new CronTimes(expressions(fields), Times.zone(timeZone), fixed);
            if (times.after(InstallationTime.now()).isEmpty()) {
                throw Problem.invalid("cron", Problem.quote(cron) + " names a day that never comes.");
            }
            return times;
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("cron", Problem.quote(cron) + " has a field that can't be read." + EXAMPLE);
        }
    }

    public Optional<Instant> after(Instant time) {
        return either.stream()
                .flatMap(cron -> (fixed
                                ? nextOnce(cron, time)
                                : nextOnTheClock(cron, time, zone.getRules().getOffset(time)))
                        .stream())
                .min(Comparator.naturalOrder());
    }

    /** {@code first} and those that follow it. */
    public List<Instant> from(Instant first, int count) {
        return Stream.iterate(Optional.of(first), Optional::isPresent, time -> after(time.orElseThrow()))
                .limit(count)
                .map(Optional::orElseThrow)
                .toList();
    }

    private Optional<Instant> nextOnTheClock(CronExpression cron, Instant time, ZoneOffset offset) {
        LocalDateTime local = cron.next(LocalDateTime.ofInstant(time, offset));
        if (local == null) {
            return Optional.empty();
        }
        Instant next = local.toInstant(offset);
        ZoneOffsetTransition change = zone.getRules().nextTransition(time.plusNanos(1));
        return change == null || next.isBefore(change.getInstant())
                ? Optional.of(next)
                : nextOnTheClock(cron, change.getInstant().minusNanos(1), change.getOffsetAfter());
    }

    private Optional<Instant> nextOnce(CronExpression cron, Instant time) {
        return Stream.iterate(
                        cron.next(LocalDateTime.ofInstant(time, zone)), Objects::nonNull, local -> cron.next(local))
                .map(this::instantOf)
                .filter(time::isBefore)
                .findFirst();
    }

    private Instant instantOf(LocalDateTime local) {
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        return change != null && change.isGap()
                ? change.getInstant()
                : local.atZone(zone).toInstant();
    }

    /** Where both kinds of day are given, cron takes either, and Spring would demand both. Spring also counts steps from Monday. */
    private static List<CronExpression> expressions(List<String> fields) {
        String ofMonth = fields.get(2);
        String ofWeek = fields.get(4).replaceFirst("^\\*/", "0-6/");
        BinaryOperator<String> onDays =
                (month, week) -> String.join(" ", "0", fields.get(0), fields.get(1), month, fields.get(3), week);
        boolean both = !ofMonth.matches("[*?].*") && !fields.get(4).matches("[*?].*");
        return (both
                        ? Stream.of(onDays.apply(ofMonth, "*"), onDays.apply("*", ofWeek))
                        : Stream.of(onDays.apply(ofMonth, ofWeek)))
                .map(CronExpression::parse)
                .toList();
    }
}
