package dev.sluice.iot.value;

import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.io.SerializedString;
import tools.jackson.databind.json.JsonMapper;

/** The JSON that both channels carry. It streams, because every routed value passes through here. */
public final class ValueJson {

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();

    private static final SerializedString DEVICE = new SerializedString("device");
    private static final SerializedString POINT = new SerializedString("point");
    private static final SerializedString VALUE = new SerializedString("value");

    private ValueJson() {}

    public static byte[] write(Collection<Value> values) {
        var bytes = new ByteArrayOutputStream(values.size() * 112);
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            out.writeStartArray();
            // The values of a poll share their device, time and quality, so those are encoded once.
            Value previous = null;
            SerializedString timeAndQuality = new SerializedString("");
            SerializedString device = new SerializedString("");
            for (Value value : values) {
                if (!value.device().equals(device.getValue())) {
                    device = new SerializedString(value.device());
                }
                if (previous == null || !value.at().equals(previous.at()) || value.quality() != previous.quality()) {
                    timeAndQuality = timeAndQuality(value);
                }
                previous = value;
                out.writeStartObject();
                out.writeName(DEVICE).writeString(device);
                out.writeName(POINT).writeString(value.point());
                out.writeName(VALUE);
                writeScalar(out, value.value());
                out.writeRaw(timeAndQuality);
                if (value.reason() != null) {
                    out.writeStringProperty("reason", value.reason());
                }
                out.writeEndObject();
            }
            out.writeEndArray();
        }
        return bytes.toByteArray();
    }

    /** Neither holds a character that needs escaping. */
    private static SerializedString timeAndQuality(Value value) {
        return new SerializedString(",\"at\":\"" + value.at() + "\",\"quality\":\""
                + value.quality().wireName() + '"');
    }

    /** Reads what {@link #write} wrote. Fields that a later version adds are skipped. */
    public static List<Value> read(byte[] json) {
        var values = new ArrayList<Value>();
        var times = new HashMap<String, Instant>();
        try (JsonParser in = JSON.createParser(json)) {
            in.nextToken();
            while (in.nextToken() == JsonToken.START_OBJECT) {
                values.add(readValue(in, times));
            }
        }
        return values;
    }

    private static Value readValue(JsonParser in, Map<String, Instant> times) {
        String device = "";
        String point = "";
        Object value = null;
        Instant at = Instant.EPOCH;
        Quality quality = Quality.GOOD;
        String reason = null;
        for (String field = in.nextName(); field != null; field = in.nextName()) {
            in.nextToken();
            switch (field) {
                case "device" -> device = in.getString();
                case "point" -> point = in.getString();
                case "value" -> value = readScalar(in);
                case "at" -> at = times.computeIfAbsent(in.getString(), Instant::parse);
                case "quality" -> quality = Quality.named(in.getString()).orElse(Quality.UNCERTAIN);
                case "reason" -> reason = in.getString();
                default -> in.skipChildren();
            }
        }
        return new Value(device, point, value, at, quality, reason);
    }

    /** One number, boolean, string or null as JSON text. */
    public static String scalar(@Nullable Object value) {
        return value instanceof String text ? JSON.writeValueAsString(text) : String.valueOf(value);
    }

    public static @Nullable Object parseScalar(String json) {
        try (JsonParser in = JSON.createParser(json)) {
            in.nextToken();
            return readScalar(in);
        }
    }

    private static void writeScalar(JsonGenerator out, @Nullable Object value) {
        if (value instanceof Double number) {
            out.writeNumber(number);
        } else if (value instanceof Long number) {
            out.writeNumber(number);
        } else {
            out.writePOJO(value);
        }
    }

    private static @Nullable Object readScalar(JsonParser in) {
        return switch (in.currentToken()) {
            case VALUE_TRUE -> true;
            case VALUE_FALSE -> false;
            case VALUE_STRING -> in.getString();
            case VALUE_NUMBER_FLOAT -> in.getDoubleValue();
            case VALUE_NUMBER_INT ->
                in.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? in.getBigIntegerValue() : in.getLongValue();
            default -> null;
        };
    }
}
