package dev.sluice.iot.history.backfill;

import dev.sluice.core.input.TableDates;
import dev.sluice.core.problem.Problem;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the times of one table. What it can't read is an IllegalArgumentException that says why. */
final class TableTimes {
    private static final Pattern EPOCH = Pattern.compile("\\d{13}|(\\d{10}(?:\\.\\d{1,9})?)");
    private static final Pattern DATE = Pattern.compile("\\d{1,4}([./-]) ?\\d{1,2}\\1 ?\\d{1,4}");
    private static final Pattern CLOCK = Pattern.compile(
            "(?i)[T,\\h]*(?:(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?\\h*([AP]M)?\\h*(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    /** A time is two moments in the hour that repeats when the clocks go back, and otherwise one. */
    record Moments(long earlier, long later) {
        Moments(long only) {
            this(only, only);
        }
    }

    private final TableDates dates;
    private final @Nullable ZoneId zone;

    // Rows mostly have the date of the row before.
    private String lastWeighed = "";
    private String lastRead = "";
    private LocalDate lastDate = LocalDate.EPOCH;

    TableTimes(TableDates dates, @Nullable ZoneId zone) {
        this.dates = dates;
        this.zone = zone;
    }

    /** The cell's date, unless it is the same as last time. */
    List<String> newDateOf(String cell) {
        Matcher date = DATE.matcher(cell);
        if (!date.lookingAt() || date.group().equals(lastWeighed)) {
            return List.of();
        }
        lastWeighed = date.group();
        return List.of(lastWeighed);
    }

    Moments read(String cell, long line) {
        Matcher date = DATE.matcher(cell);
        if (!date.lookingAt()) {
            return epoch(cell);
        }
        Matcher clock = CLOCK.matcher(cell).region(date.end(), cell.length());
        try {
            if (clock.matches()) {
                return inZone(cell, localOf(dateOf(date.group(), line), clock), clock.group(6));
            }
        } catch (DateTimeException e) {
            throw noTime(cell);
        }
        throw noTime(cell);
    }

    private LocalDate dateOf(String text, long line) {
        if (!text.equals(lastRead)) {
            lastDate = LocalDate.parse(dates.read(text, line, ValueColumns.AT));
            lastRead = text;
        }
        return lastDate;
    }

    /** Meters end their day at 24:00. */
    private static LocalDateTime localOf(LocalDate date, Matcher clock) {
        int hour = numberOf(clock.group(1));
        if (clock.group(5) != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (clock.group(5).equalsIgnoreCase("PM") ? 12 : 0);
        }
        int millis = clock.group(4) == null ? 0 : numberOf((clock.group(4) + "00").substring(0, 3));
        LocalDateTime time = date.atTime(
                hour == 24 ? 0 : hour, numberOf(clock.group(2)), numberOf(clock.group(3)), millis * 1_000_000);
        return hour == 24 ? time.plusDays(1) : time;
    }

    private Moments inZone(String cell, LocalDateTime time, @Nullable String offset) {
        if (offset != null) {
            return new Moments(
                    time.toInstant(Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset))
                            .toEpochMilli());
        }
        if (zone == null) {
            throw Problem.invalid(
                    "timeZone",
                    "is needed, since " + Problem.quote(cell)
                            + " has no offset. Give one such as Europe/Berlin or UTC.");
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
        if (offsets.isEmpty()) {
            throw new IllegalArgumentException("the clocks of " + zone + " skipped " + cell
                    + ". If the file keeps winter time all year, give an offset such as +01:00 as timeZone.");
        }
        return new Moments(
                time.toInstant(offsets.get(0)).toEpochMilli(),
                time.toInstant(offsets.get(offsets.size() - 1)).toEpochMilli());
    }

    private static Moments epoch(String cell) {
        Matcher number = EPOCH.matcher(cell);
        if (!number.matches()) {
            throw noTime(cell);
        }
        return new Moments(new BigDecimal(cell)
                .movePointRight(number.group(1) == null ? 0 : 3)
                .longValue());
    }

    private static int numberOf(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static IllegalArgumentException noTime(String cell) {
        return new IllegalArgumentException(Problem.quote(cell) + " is not a time. Write it like 2030-01-31 09:00.");
    }
}
