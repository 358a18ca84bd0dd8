package dev.sluice.iot.modbus;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How registers hold a value. */
enum DataType {
    BOOL(1),
    INT16(1),
    UINT16(1),
    INT32(2),
    UINT32(2),
    INT64(4),
    UINT64(4),
    FLOAT32(2),
    FLOAT64(4),
    STRING(1);

    final int registers;

    DataType(int registers) {
        this.registers = registers;
    }

    /** Also takes other names that leave no doubt about width and sign, such as U32. "int" and "long" do. */
    static @Nullable DataType named(String name) {
        String key = Fields.key(name).replaceFirst("^u(?=\\d)", "uint").replaceFirst("^[si](?=\\d)", "int");
        return switch (key) {
            case "boolean", "bit" -> BOOL;
            case "float", "real", "f32" -> FLOAT32;
            case "double", "lreal", "f64" -> FLOAT64;
            case "ascii" -> STRING;
            default ->
                Stream.of(values())
                        .filter(type -> type.toString().equals(key))
                        .findFirst()
                        .orElse(null);
        };
    }

    boolean isNumber() {
        return this != BOOL && this != STRING;
    }

    boolean isInteger() {
        return isNumber() && this != FLOAT32 && this != FLOAT64;
    }

    /** A Boolean, Long, BigInteger, Double or String, from big-endian bytes. */
    Object decode(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return switch (this) {
            case BOOL -> buffer.getShort() != 0;
            case INT16 -> (long) buffer.getShort();
            case UINT16 -> Short.toUnsignedLong(buffer.getShort());
            case INT32 -> (long) buffer.getInt();
            case UINT32 -> Integer.toUnsignedLong(buffer.getInt());
            case INT64 -> buffer.getLong();
            case UINT64 -> Scaling.narrow(new BigInteger(1, bytes));
            case FLOAT32 -> Scaling.widen(buffer.getFloat());
            case FLOAT64 -> buffer.getDouble();
            case STRING -> Readings.tidy(new String(bytes, StandardCharsets.UTF_8));
        };
    }

    byte[] encodeInteger(BigInteger raw) throws DeviceException {
        int bits = registers * 16;
        if (isSigned() ? raw.bitLength() >= bits : (raw.signum() < 0 || raw.bitLength() > bits)) {
            throw doesNotFit(raw);
        }
        return Arrays.copyOfRange(
                ByteBuffer.allocate(8).putLong(raw.longValue()).array(), 8 - registers * 2, 8);
    }

    byte[] encodeReal(BigDecimal raw) throws DeviceException {
        if (Double.isInfinite(this == FLOAT32 ? raw.floatValue() : raw.doubleValue())) {
            throw doesNotFit(raw);
        }
        ByteBuffer buffer = ByteBuffer.allocate(registers * 2);
        return (this == FLOAT32 ? buffer.putFloat(raw.floatValue()) : buffer.putDouble(raw.doubleValue())).array();
    }

    /** SunSpec marks a value that a device lacks with the lowest signed, or the highest unsigned, number. */
    boolean isSunSpecAbsent(byte[] bytes) {
        BigInteger bits = new BigInteger(1, bytes);
        int width = bytes.length * 8;
        return isInteger() && (isSigned() ? bits.getLowestSetBit() == width - 1 : bits.bitCount() == width);
    }

    private boolean isSigned() {
        return this == INT16 || this == INT32 || this == INT64;
    }

    private DeviceException doesNotFit(Number raw) {
        return DeviceException.invalid("the raw value " + raw + " does not fit the type " + this);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
