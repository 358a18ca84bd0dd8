package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.jspecify.annotations.Nullable;

/** Converts between the values of nodes and those of points. */
final class NodeValues {

    private record Whole(String name, int bits, boolean signed, Function<BigInteger, Object> maker) {
        boolean holds(BigInteger number) {
            return signed ? number.bitLength() < bits : number.signum() >= 0 && number.bitLength() <= bits;
        }
    }

    private static final int LONGEST_TEXT = 1024;
    private static final Map<Class<?>, Whole> WHOLE = Map.of(
            Byte.class,
            new Whole("int8", 8, true, BigInteger::byteValue),
            Short.class,
            new Whole("int16", 16, true, BigInteger::shortValue),
            Integer.class,
            new Whole("int32", 32, true, BigInteger::intValue),
            Long.class,
            new Whole("int64", 64, true, BigInteger::longValue),
            UByte.class,
            new Whole("uint8", 8, false, number -> UByte.valueOf(number.intValue())),
            UShort.class,
            new Whole("uint16", 16, false, number -> UShort.valueOf(number.intValue())),
            UInteger.class,
            new Whole("uint32", 32, false, number -> UInteger.valueOf(number.longValue())),
            ULong.class,
            new Whole("uint64", 64, false, ULong::valueOf));
    private static final Map<Class<?>, String> OTHERS = Map.of(
            Boolean.class,
            "bool",
            Float.class,
            "float32",
            Double.class,
            "float64",
            String.class,
            "string",
            LocalizedText.class,
            "string",
            DateTime.class,
            "string");

    private NodeValues() {}

    /** The class of a node's values: that of its type if it is a plain one, and otherwise that of its present value. Null if no point can hold them. */
    static @Nullable Class<?> classOf(DataValue type, DataValue present) {
        Object value = present.value().value();
        OpcUaDataType declared = type.value().value() instanceof NodeId id && OpcUaDataType.isBuiltin(id)
                ? OpcUaDataType.fromNodeId(id)
                : null;
        boolean isArray = value != null && value.getClass().isArray();
        return Stream.<@Nullable Class<?>>of(
                        declared == null ? null : declared.getBackingClass(), value == null ? null : value.getClass())
                .filter(kind -> kind != null && !isArray && (WHOLE.containsKey(kind) || OTHERS.containsKey(kind)))
                .findFirst()
                .orElse(null);
    }

    static String nameOf(Class<?> kind) {
        return WHOLE.containsKey(kind) ? WHOLE.get(kind).name() : requireNonNull(OTHERS.get(kind));
    }

    static Reading reading(Point point, DataValue read, long at) {
        StatusCode status = read.statusCode();
        if (status.isBad()) {
            return Readings.bad(point, at, Statuses.nameOf(status));
        }
        Object raw = plain(read.value().value());
        if (raw == null) {
            return Readings.bad(
                    point,
                    at,
                    read.value().isNull()
                            ? "the node has no value"
                            : "the node holds an array, a structure or a long text, which a point can't");
        }
        Reading reading = Scaling.of(point.definition()).reading(point, raw, at);
        return status.isGood() ? reading : Readings.doubt(reading, Statuses.nameOf(status));
    }

    static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Boolean || value instanceof Double) {
            return value;
        }
        if (value instanceof Float real) {
            return Float.isFinite(real) ? Scaling.widen(real) : real.doubleValue();
        }
        if (value instanceof ULong large) {
            return Scaling.narrow(large.toBigInteger());
        }
        if (value instanceof Number whole) {
            return whole.longValue();
        }
        if (value instanceof DateTime time) {
            return time.getJavaInstant().toString();
        }
        Object text = value instanceof LocalizedText local ? local.text() : value;
        return text instanceof String string && string.length() <= LONGEST_TEXT ? Readings.tidy(string) : null;
    }

    static Object toWrite(Class<?> kind, PointDefinition point, Command command) throws DeviceException {
        Scaling scaling = Scaling.of(point);
        Whole whole = WHOLE.get(kind);
        if (whole != null) {
            BigInteger raw = scaling.wholeRaw(command.number(), point);
            if (!whole.holds(raw)) {
                throw DeviceException.invalid(raw + " doesn't fit the node's type, " + whole.name());
            }
            return whole.maker().apply(raw);
        }
        if (kind == Float.class || kind == Double.class) {
            BigDecimal raw = scaling.raw(command.number());
            Number real = kind == Float.class ? (Number) raw.floatValue() : (Number) raw.doubleValue();
            if (!Double.isFinite(real.doubleValue())) {
                throw DeviceException.invalid("the number doesn't fit the node's type, " + nameOf(kind));
            }
            return real;
        }
        if (kind == Boolean.class) {
            return command.flag();
        }
        if (kind == String.class) {
            return command.text();
        }
        throw DeviceException.unsupported("Sluice can't write a node of the type " + kind.getSimpleName());
    }
}
