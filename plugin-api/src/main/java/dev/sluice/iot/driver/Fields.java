package dev.sluice.iot.driver;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.input.Decimals;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Named values as a user gave them: a device's settings or a row of a point list. Getters note what is wrong and
 * carry on, so that every fault can be reported at once. A blank value counts as absent.
 */
public final class Fields {

    private static final Pattern WHOLE = Pattern.compile("([+-]?\\d{1,18})([.,]0{1,2})?");
    private static final Pattern HEX = Pattern.compile("0[xX](\\p{XDigit}{1,8})");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final Set<String> YES =
            Set.of("true", "t", "yes", "y", "1", "x", "rw", "w", "readwrite", "wahr", "ja");
    private static final Set<String> NO = Set.of("false", "f", "no", "n", "0", "r", "ro", "readonly", "falsch", "nein");

    private final Map<String, String> values = new LinkedHashMap<>();
    private final Map<String, String> parameters;
    private final Decimals decimals;
    private final Set<String> unread = new LinkedHashSet<>();
    private final List<InputError> faults = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** The parameters are what a request offers for values that a row lacks; see {@link #inherit}. */
    public Fields(Map<String, ? extends @Nullable Object> given, Map<String, String> parameters, Decimals decimals) {
        this.parameters = parameters;
        this.decimals = decimals;
        unread.addAll(given.keySet());
        given.forEach((name, value) -> {
            if (value instanceof Map || value instanceof Collection) {
                reject(name, "takes a single value.");
            } else if (value != null) {
                set(name, value.toString());
            }
        });
    }

    public static Fields of(Map<String, ? extends @Nullable Object> given) {
        return new Fields(given, Map.of(), Decimals.POINT);
    }

    /** A name without case, spaces or punctuation, so that "Byte Order" is byteOrder. */
    public static String key(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public void set(String name, @Nullable String value) {
        String text = value == null ? "" : value.replace('\u00a0', ' ').strip();
        if (text.isEmpty()) {
            values.remove(name);
        } else {
            values.put(name, text);
        }
    }

    /** Sets a number in a form that reads the same under every convention for decimals. */
    public void setDecimal(String name, BigDecimal value) {
        set(name, value.unscaledValue() + "E" + -value.scale());
    }

    /** Takes the request's parameter of this name if the row has no value of its own. */
    public void inherit(String name) {
        if (!has(name)) {
            set(name, parameter(name));
        }
    }

    public @Nullable String parameter(String name) {
        return parameters.get(name);
    }

    /** Notes a fault, with the hint as its remedy, if the field is absent. */
    public void require(String name, String hint) {
        if (!has(name)) {
            reject(name, "is missing. " + hint);
        }
    }

    public @Nullable String text(String name) {
        unread.remove(name);
        return values.get(name);
    }

    public String text(String name, String fallback) {
        return requireNonNullElse(text(name), fallback);
    }

    public @Nullable String matching(String name, String pattern, String expected) {
        return read(name, text -> text.matches(pattern) ? text : null, expected);
    }

    public @Nullable String host(String name) {
        return matching(
                name,
                "[\\w.-]{1,253}|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,7}",
                "a host name or IP address, without a port");
    }

    public @Nullable Integer integer(String name, int min, int max) {
        return read(name, text -> whole(text, min, max), "a whole number from " + min + " to " + max);
    }

    public int integer(String name, int min, int max, int fallback) {
        return requireNonNullElse(integer(name, min, max), fallback);
    }

    public @Nullable BigDecimal decimal(String name) {
        String text = text(name);
        try {
            return text == null ? null : decimals.parse(text);
        } catch (NumberFormatException e) {
            reject(name, String.valueOf(e.getMessage()));
            return null;
        }
    }

    public boolean flag(String name, boolean fallback) {
        Boolean flag = read(
                name,
                text -> YES.contains(key(text)) ? Boolean.TRUE : NO.contains(key(text)) ? Boolean.FALSE : null,
                "true or false");
        return requireNonNullElse(flag, fallback);
    }

    public Duration duration(String name, String min, String max, Duration fallback) {
        Duration duration = read(name, text -> within(text, min, max), "a duration from " + min + " to " + max);
        return requireNonNullElse(duration, fallback);
    }

    /** The option whose {@code toString} is the field's value, in any letter case and punctuation. */
    public <T> @Nullable T choice(String name, List<T> options) {
        return read(
                name,
                text -> options.stream()
                        .filter(option -> key(option.toString()).equals(key(text)))
                        .findFirst()
                        .orElse(null),
                "one of " + options.stream().map(Object::toString).collect(Collectors.joining(", ")));
    }

    /** Reads a field with a parser that returns null for what is not as expected. */
    public <T> @Nullable T read(String name, Function<String, @Nullable T> parser, String expected) {
        String text = text(name);
        T value = text == null ? null : parser.apply(text);
        if (text != null && value == null) {
            reject(name, Problem.quote(text) + " is not " + expected + ".");
        }
        return value;
    }

    /** Only a field's first fault is kept, since later ones follow from it. */
    public void reject(String name, String message) {
        if (isValid(name)) {
            faults.add(InputError.of(name, message));
        }
    }

    /** Notes a fault if the field holds any number but the one that changes nothing. */
    public void rejectUnless(String name, BigDecimal neutral, String message) {
        BigDecimal given = decimal(name);
        if (given != null && given.compareTo(neutral) != 0) {
            reject(name, message);
        }
    }

    public boolean isValid(String name) {
        return faults.stream().noneMatch(fault -> name.equals(fault.field()));
    }

    /** Notes a fault for each field that no getter has asked for. */
    public void rejectUnread(String message) {
        List.copyOf(unread).forEach(name -> reject(name, message));
    }

    /** Refuses the request if any field has a fault. */
    public void throwIfInvalid() {
        if (!faults.isEmpty()) {
            throw Problem.invalid(faults);
        }
    }

    public void warn(String message) {
        warnings.add(message);
    }

    public List<InputError> faults() {
        return faults;
    }

    public List<String> warnings() {
        return warnings;
    }

    private static @Nullable Integer whole(String text, int min, int max) {
        Matcher decimal = WHOLE.matcher(text);
        Matcher hex = HEX.matcher(text);
        if (!decimal.matches() && !hex.matches()) {
            return null;
        }
        long value = decimal.matches() ? Long.parseLong(decimal.group(1)) : Long.parseLong(hex.group(1), 16);
        return value < min || value > max ? null : (int) value;
    }

    private static @Nullable Duration within(String text, String min, String max) {
        if (!text.matches("\\d{1,9}(ms|s|m|h|d)")) {
            return null;
        }
        Duration duration = Durations.parse(text);
        boolean fits = duration.compareTo(Durations.parse(min)) >= 0 && duration.compareTo(Durations.parse(max)) <= 0;
        return fits ? duration : null;
    }
}
