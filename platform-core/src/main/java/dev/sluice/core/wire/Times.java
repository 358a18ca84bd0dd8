package dev.sluice.core.wire;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Reads ISO 8601 times. One with no offset is refused, since its zone would be a guess. */
public final class Times {
    private Times() {}

    public static Instant parse(String text) {
        try {
            OffsetDateTime time = OffsetDateTime.parse(usual(text));
            if (time.getYear() < 1 || time.getYear() > 9999) {
                throw new IllegalArgumentException(Problem.quote(text) + " is outside the years 1 to 9999.");
            }
            return time.toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    Problem.quote(text) + " is not a time with an offset. Write it like 2030-01-31T09:00:00Z.", e);
        }
    }

    /** Takes a space for the T, and an offset with no colon. An unescaped + in a query string arrives as a space. */
    private static String usual(String text) {
        return text.replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T")
                .replaceFirst(" (\\d\\d:?\\d\\d)$", "+$1")
                .replaceFirst(" ?([+-]\\d\\d):?(\\d\\d)$", "$1:$2");
    }

    /** Takes a name such as Europe/Berlin, and UTC for none. */
    public static ZoneId zone(@Nullable String timeZone) {
        try {
            return ZoneId.of(requireNonNullElse(timeZone, "UTC"));
        } catch (DateTimeException e) {
            throw Problem.invalid(
                    "timeZone", Problem.quote(timeZone) + " is not a time zone. Write it like Europe/Berlin or UTC.");
        }
    }
}
