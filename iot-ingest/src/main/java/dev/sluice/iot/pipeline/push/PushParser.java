package dev.sluice.iot.pipeline.push;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.TextSize;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.value.Quality;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the records of one push, and reports what is wrong with each. */
final class PushParser {

    private static final int MAX_VALUES = 100_000;
    private static final int MAX_TEXT = 1024;
    private static final int MOST_TIMES_KEPT = 1000;
    private static final int BYTES_FOR_A_VALUE = 170;
    private static final int BYTES_FOR_A_NAME = 130;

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
    private final long earliest;
    private final long latest;
    /** Records repeat their names and times, so each is checked and kept once. */
    private final Map<String, String> names = new HashMap<>();

    private final Map<String, Long> times = new HashMap<>();
    private final LastText<String> lastDevice = new LastText<>();
    private final LastText<Long> lastTime = new LastText<>();
    private long line;
    private boolean faulty;

    /** Measurement times must lie from {@code earliest} to {@code latest}. */
    PushParser(InputErrors errors, long earliest, long latest) {
        this.errors = errors;
        this.earliest = earliest;
        this.latest = latest;
    }

    /** Returns the records that have no fault. */
    List<PushedValue> parse(JsonRecords records) {
        var values = new ArrayList<PushedValue>();
        while (records.next()) {
            if (values.size() == MAX_VALUES) {
                throw Problem.tooLarge(
                        "A push holds at most " + MAX_VALUES + " values. Send the rest in another request.");
            }
            line = records.line();
            records.read(this::record).ifPresent(value -> {
                RequestMemory.hold(BYTES_FOR_A_VALUE + value.textBytes());
                values.add(value);
            });
        }
        return values;
    }

    private Optional<PushedValue> record(JsonParser in) {
        faulty = false;
        if (in.currentToken() != JsonToken.START_OBJECT) {
            fault(
                    null,
                    "each record must be an object such as {\"device\": \"meter\", \"point\": \"power\", \"value\": 1.5}.");
            in.skipChildren();
            return Optional.empty();
        }
        String device = null;
        String point = null;
        int given = 0;
        Object value = null;
        Long at = null;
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
                case DEVICE -> device = device(in);
                case POINT -> point = name(in, field);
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
        return faulty || device == null || point == null
                ? Optional.empty()
                : Optional.of(new PushedValue(line, device, point, value, at, quality, reason));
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

    private @Nullable String device(JsonParser in) {
        String repeated = lastDevice.meaningIfRepeated(in);
        if (repeated != null) {
            return repeated;
        }
        String name = name(in, "device");
        return name == null || faulty ? name : lastDevice.keep(in, name);
    }

    private @Nullable String name(JsonParser in, String field) {
        String name = text(in, field);
        return name == null
                ? null
                : names.computeIfAbsent(name, unseen -> {
                    RequestMemory.hold(BYTES_FOR_A_NAME + TextSize.bytesOf(unseen));
                    return unseen;
                });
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

    private @Nullable Long time(JsonParser in) {
        if (in.currentToken() == JsonToken.VALUE_NULL) {
            return null;
        }
        Long repeated = lastTime.meaningIfRepeated(in);
        if (repeated != null) {
            return repeated;
        }
        long at;
        try {
            at = isEpochMillis(in) ? in.getLongValue() : remembered(in.getString());
        } catch (IllegalArgumentException e) {
            fault("at", String.valueOf(e.getMessage()));
            return null;
        }
        if (at > latest) {
            fault(
                    "at",
                    in.getString()
                            + " is in the future, and would hide every value until then. Check the sender's clock and offset.");
        } else if (at < earliest) {
            fault(
                    "at",
                    in.getString() + " is older than history's retention, which reaches back to "
                            + Instant.ofEpochMilli(earliest) + ".");
        }
        return faulty ? Long.valueOf(at) : lastTime.keep(in, at);
    }

    /** A backfill has a new time in each record, so the usual number is read without making text of it. */
    private static boolean isEpochMillis(JsonParser in) {
        return in.currentToken() == JsonToken.VALUE_NUMBER_INT
                && in.getStringLength() == DIGITS_OF_EPOCH_MILLIS + 1
                && in.getLongValue() > 0;
    }

    private long remembered(String text) {
        if (times.size() == MOST_TIMES_KEPT) {
            times.clear();
        }
        return times.computeIfAbsent(text, PushParser::millis);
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
        if (text.length() > MAX_TEXT) {
            fault(field, "is over the limit of " + MAX_TEXT + " characters.");
        } else if (hasLoneSurrogate(text)) {
            fault(field, "holds half of a surrogate pair, which is not a character.");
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
