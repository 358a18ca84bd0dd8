package dev.sluice.iot.driver.mqtt;

import dev.sluice.core.wire.Times;
import dev.sluice.core.wire.WireNames;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a payload gives its time. */
enum TimeFormat {
    ISO,
    EPOCH_S,
    EPOCH_MS;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d{1,20})?([eE]\\+?1?\\d)?");

    /** Milliseconds since the epoch; empty if the text is no such time. Of a local time that came twice, it is the one nearer to now. */
    OptionalLong parse(String text, @Nullable ZoneId zone, long now) {
        if (this != ISO) {
            return NUMBER.matcher(text).matches()
                    ? OptionalLong.of((long) new BigDecimal(text)
                            .movePointRight(this == EPOCH_S ? 3 : 0)
                            .doubleValue())
                    : OptionalLong.empty();
        }
        try {
            return OptionalLong.of(Times.parse(text).toEpochMilli());
        } catch (IllegalArgumentException e) {
            return zone == null ? OptionalLong.empty() : local(text, zone, now);
        }
    }

    private static OptionalLong local(String text, ZoneId zone, long now) {
        try {
            ZonedDateTime time = LocalDateTime.parse(text.replace(' ', 'T')).atZone(zone);
            long earlier = time.toInstant().toEpochMilli();
            long later = time.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
            return OptionalLong.of(Math.abs(later - now) < Math.abs(earlier - now) ? later : earlier);
        } catch (DateTimeException | ArithmeticException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public String toString() {
        return WireNames.of(this);
    }
}
