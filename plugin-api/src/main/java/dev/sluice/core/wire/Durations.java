package dev.sluice.core.wire;

import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes {@code 500ms}, {@code 30s}, {@code 5m}, {@code 2h} and {@code 7d}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})(ms|s|m|h|d)");
    private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
    private static final List<Long> MILLIS = List.of(86_400_000L, 3_600_000L, 60_000L, 1000L, 1L);

    private Durations() {}

    public static Duration parse(String text) {
        Matcher match = FORM.matcher(text);
        if (!match.matches()) {
            throw new IllegalArgumentException(
                    Problem.quote(text) + " is not a duration. Write it like 500ms, 30s, 5m, 2h or 7d.");
        }
        return Duration.ofMillis(Long.parseLong(match.group(1)) * MILLIS.get(UNITS.indexOf(match.group(2))));
    }

    /** Uses the largest unit that is exact. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        if (millis == 0) {
            return "0s";
        }
        int unit = 0;
        while (millis % MILLIS.get(unit) != 0) {
            unit++;
        }
        return millis / MILLIS.get(unit) + UNITS.get(unit);
    }

    /** Refuses a setting outside its range, ends included. */
    public static Duration within(String field, Duration value, Duration min, Duration max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw Problem.invalid(field, format(value) + " is outside " + format(min) + " to " + format(max) + ".");
        }
        return value;
    }
}
