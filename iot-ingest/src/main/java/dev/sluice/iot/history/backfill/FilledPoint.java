package dev.sluice.iot.history.backfill;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.history.PastValues;
import dev.sluice.iot.value.Sample;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A point that a file has values for. What it can't take is an IllegalArgumentException that says why. */
final class FilledPoint {
    private static final int LONGEST_TEXT = 1024;
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,40}(\\.\\d{0,40})?|\\.\\d{1,40})([eE][+-]?\\d{1,2})?");

    final String device;
    final String name;
    final PastValues.OfPoint values;

    /** Null for one that the import creates. */
    final @Nullable Point known;

    private @Nullable Boolean holdsText;
    private @Nullable Sample last;
    private long direction;

    FilledPoint(String device, String name, @Nullable Point known, PastValues.OfPoint values) {
        this.device = device;
        this.name = name;
        this.known = known;
        this.values = values;
        if (known != null
                && Stream.of("unit", "scale", "offset", "counter", "states")
                        .anyMatch(known.definition().columns()::containsKey)) {
            holdsText = false;
        }
    }

    /** {@code text} has a decimal point if it is a number. */
    Object valueOf(String text) {
        Object value = NUMBER.matcher(text).matches() ? numberOf(text) : named(text);
        holdsText = requireNonNullElse(holdsText, value instanceof String);
        if (holdsText != (value instanceof String)) {
            throw new IllegalArgumentException(
                    holdsText
                            ? "has both texts and numbers, so one of them must be a mistake."
                            : Problem.quote(text) + " is not a number. Leave the cell empty where there is no value.");
        }
        if (text.length() > LONGEST_TEXT) {
            throw new IllegalArgumentException("is longer than " + LONGEST_TEXT + " characters.");
        }
        return value;
    }

    void checkUnit(String unit) {
        String own = known == null ? null : known.definition().unit();
        if (own != null && !unit.isEmpty() && !unit.equals(own)) {
            throw new IllegalArgumentException("is in " + Problem.quote(unit) + ", but the point is in "
                    + Problem.quote(own) + ". Sluice converts no units.");
        }
    }

    /** In the hour that repeats, the order of the rows says which is meant. */
    long choose(TableTimes.Moments time) {
        if (time.earlier() == time.later()) {
            return time.earlier();
        }
        if (last != null && direction >= 0 && time.later() > last.at()) {
            return time.earlier() > last.at() ? time.earlier() : time.later();
        }
        if (last != null && direction <= 0 && time.earlier() < last.at()) {
            return time.later() < last.at() ? time.later() : time.earlier();
        }
        throw new IllegalArgumentException(
                "its time came twice that night, and the rows around it don't show which is meant. Give it an offset.");
    }

    void add(Sample sample) {
        if (last != null && last.at() == sample.at()) {
            if (!Objects.equals(last.value(), sample.value())) {
                throw new IllegalArgumentException(
                        "has another value for the same time just above. If the times have lost their seconds, save the file with them.");
            }
            return;
        }
        direction = last == null ? 0 : sample.at() - last.at();
        last = sample;
        values.add(sample);
    }

    private Object named(String text) {
        String states = known == null ? null : known.definition().traits().states();
        List<Long> numbers = states == null ? List.of() : States.numbersOf(states, text);
        if (numbers.size() == 1) {
            return numbers.get(0);
        }
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? (Object) Boolean.valueOf(text) : text;
    }

    private static Number numberOf(String text) {
        var number = new BigDecimal(text);
        boolean whole = number.scale() == 0 && number.unscaledValue().bitLength() < (number.signum() < 0 ? 64 : 65);
        return whole ? Scaling.narrow(number.unscaledValue()) : (Number) number.doubleValue();
    }
}
