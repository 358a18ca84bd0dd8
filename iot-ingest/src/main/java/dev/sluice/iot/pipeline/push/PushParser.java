package dev.sluice.iot.pipeline.push;

import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.value.Quality;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the JSON records of one push, and reports what is wrong with each. */
final class PushParser {

    private static final int MAX_VALUES = 100_000;

    private static final Pattern EPOCH = Pattern.compile("\\d{1,18}");
    private static final int DIGITS_OF_EPOCH_MILLIS = 12;

    // A record's fields, as bits of a set.
    private static final int DEVICE = 1;
    private static final int POINT = 2;
    private static final int VALUE = 4;
    private static final int AT = 8;
    private static final int QUALITY = 16;
    private static final int REASON = 32;

    private final InputErrors errors;
    private final Push push;
    private final RecentTexts<Push.OfDevice> devices = new RecentTexts<>();
    private final RecentTexts<String> points = new RecentTexts<>();
    private final RecentTexts<Long> times = new RecentTexts<>();
    private long line;
    private boolean faulty;

    PushParser(Push push, InputErrors errors) {
        this.push = push;
        this.errors = errors;
    }

    /** Adds the records that have no fault to the push. */
    void parse(JsonRecords records) {
        while (records.next()) {
            if (push.count() == MAX_VALUES) {
                throw Problem.tooLarge(
                        "A push holds at most " + MAX_VALUES + " values. Send the rest in another request.");
            }
            line = records.line();
            records.read(this::record);
        }
    }

    /** Returns whether it has no fault. */
    private boolean record(JsonParser in) {
        faulty = false;
        if (in.currentToken() != JsonToken.START_OBJECT) {
            fault(
                    null,
                    "each record must be an object such as {\"device\": \"meter\", \"point\": \"power\", \"value\": 1.5}.");
            in.skipChildren();
            return false;
        }
        Push.OfDevice device = null;
        String point = null;
        int given = 0;
        Object value = null;
        long at = Push.UNTIMED;
        Quality quality = Quality.GOOD;
        String reason = null;
        for (String field = in.nextName(); field != null; field = in.nextName()) {
            in.nextToken();
            int bit = bitOf(field);
            if ((given & bit) != 0) {
                fault(null, JsonRecords.repeatedKey(Problem.quote(field)));
            }
            given |= bit;
            switch (bit) {
                case DEVICE -> device = recall(in, field, devices, push::device);
                case POINT -> point = recall(in, field, points, push::pointName);
                case VALUE -> value = value(in);
                case AT -> at = time(in);
                case QUALITY -> quality = quality(in);
                case REASON -> reason = text(in, field);
                default -> fault(field, "is not a field of a value. Use device, point, value, at, quality and reason.");
            }
            in.skipChildren();
        }
        if (!faulty && (device == null || point == null || (given & VALUE) == 0)) {
            fault(device == null ? "device" : point == null ? "point" : "value", "is required.");
        }
        if (!faulty && device != null && point != null) {
            device.add(line, point, at, value, quality, reason);
        }
        return !faulty;
    }

    private static int bitOf(String field) {
        return switch (field) {
            case "device" -> DEVICE;
            case "point" -> POINT;
            case "value" -> VALUE;
            case "at" -> AT;
            case "quality" -> QUALITY;
            case "reason" -> REASON;
            default -> 0;
        };
    }

    /** What a string means, which is worked out once. Null for a null, and for a fault. */
    private <T> @Nullable T recall(
            JsonParser in, String field, RecentTexts<T> recent, Function<String, @Nullable T> meaning) {
        T known = in.currentToken() == JsonToken.VALUE_STRING
                ? recent.find(
                        in.getStringCharacters(), in.getStringOffset(), in.getStringOffset() + in.getStringLength())
                : null;
        if (known != null) {
            return known;
        }
        String text = text(in, field);
        T meant = text == null ? null : meaning.apply(text);
        return meant == null || text == null ? null : recent.keep(text.toCharArray(), 0, text.length(), meant);
    }

    private @Nullable Object value(JsonParser in) {
        return switch (in.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_STRING -> text(in, "value");
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(in);
            default -> {
                fault("value", "must be a number, a boolean, a string or null. Give each part a point of its own.");
                yield null;
            }
        };
    }

    private Object number(JsonParser in) {
        if (in.currentToken() == JsonToken.VALUE_NUMBER_INT) {
            if (in.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
                return in.getLongValue();
            }
            BigInteger whole = in.getBigIntegerValue();
            if (whole.signum() > 0 && whole.bitLength() == Long.SIZE) {
                return whole;
            }
        }
        double number = in.getDoubleValue();
        if (!Double.isFinite(number)) {
            fault("value", Problem.quote(in.getString()) + " is too large for a 64-bit float.");
        }
        return number;
    }

    private long time(JsonParser in) {
        Long at = switch (in.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_STRING -> recall(in, "at", times, this::time);
            default ->
                isEpochMillis(in) && push.faultOf(in.getLongValue()) == null
                        ? Long.valueOf(in.getLongValue())
                        : time(in.getString());
        };
        return at == null ? Push.UNTIMED : at;
    }

    /** Null for a fault. */
    private @Nullable Long time(String text) {
        try {
            long at = millis(text);
            String fault = push.faultOf(at);
            if (fault == null) {
                return at;
            }
            fault("at", text + " " + fault + " Check the sender's clock and offset.");
        } catch (IllegalArgumentException e) {
            fault("at", String.valueOf(e.getMessage()));
        }
        return null;
    }

    /** A backfill has a new time in each record, so the usual number is read without making text of it. */
    private static boolean isEpochMillis(JsonParser in) {
        return in.currentToken() == JsonToken.VALUE_NUMBER_INT
                && in.getStringLength() == DIGITS_OF_EPOCH_MILLIS + 1
                && in.getLongValue() > 0;
    }

    private static long millis(String text) {
        if (!EPOCH.matcher(text).matches()) {
            return Times.parse(text).toEpochMilli();
        }
        if (text.length() < DIGITS_OF_EPOCH_MILLIS) {
            throw new IllegalArgumentException(text + " looks like seconds. A number is milliseconds since 1970.");
        }
        return Long.parseLong(text);
    }

    private Quality quality(JsonParser in) {
        String name = text(in, "quality");
        Optional<Quality> quality = name == null ? Optional.of(Quality.GOOD) : Quality.named(name);
        if (quality.isEmpty()) {
            fault("quality", Problem.quote(name) + " is not one of good, uncertain, bad.");
        }
        return quality.orElse(Quality.BAD);
    }

    private @Nullable String text(JsonParser in, String field) {
        if (in.currentToken() != JsonToken.VALUE_STRING) {
            if (in.currentToken() != JsonToken.VALUE_NULL) {
                fault(field, "must be a string.");
            }
            return null;
        }
        String text = in.getString();
        if (text.length() > Push.MAX_TEXT) {
            fault(field, "is over the limit of " + Push.MAX_TEXT + " characters.");
            return null;
        }
        if (hasLoneSurrogate(text)) {
            fault(field, "holds half of a surrogate pair, which is not a character.");
            return null;
        }
        return text;
    }

    private static boolean hasLoneSurrogate(String text) {
        int next = 0;
        while (next < text.length()) {
            int codePoint = text.codePointAt(next);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                return true;
            }
            next += Character.charCount(codePoint);
        }
        return false;
    }

    private void fault(@Nullable String field, String message) {
        faulty = true;
        errors.add(line, field, message);
    }
}
