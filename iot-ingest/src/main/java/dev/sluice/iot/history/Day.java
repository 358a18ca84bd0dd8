package dev.sluice.iot.history;

import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;

/** A UTC day, which is one partition of {@code history_blocks}. */
record Day(long number) {

    static final String TABLE_PREFIX = "history_blocks_";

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

    /** Names sort as their days do. */
    String table() {
        return TABLE_PREFIX + LocalDate.ofEpochDay(number).format(DateTimeFormatter.BASIC_ISO_DATE);
    }
}
