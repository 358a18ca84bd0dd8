package dev.sluice.iot.history;

import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;

/** A UTC day. No block and no summary reaches beyond one. */
record Day(long number) {

    private static final long MILLIS = Duration.ofDays(1).toMillis();

    static Day of(long at) {
        return new Day(Math.floorDiv(at, MILLIS));
    }

    long start() {
        return number * MILLIS;
    }

    long end() {
        return start() + MILLIS;
    }

    /** Such as 20300131. These sort as their days do. */
    String digits() {
        return LocalDate.ofEpochDay(number).format(DateTimeFormatter.BASIC_ISO_DATE);
    }
}
