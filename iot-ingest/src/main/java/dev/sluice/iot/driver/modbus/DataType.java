package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How registers hold a value. */
enum DataType {
    BOOL(1),
    INT8(1),
    UINT8(1),
    INT16(1),
    UINT16(1),
    INT32(2),
    UINT32(2),
    INT64(4),
    UINT64(4),
    FLOAT32(2),
    FLOAT64(4),
    BCD16(1),
    BCD32(2),
    MOD10K32(2),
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

    /** Whether its bits can be picked out. */
    boolean isBinary() {
        return isInteger() && this != BCD16 && this != BCD32 && this != MOD10K32;
    }

    /** It lies in the low byte of its register. */
    boolean isOneByte() {
        return this == INT8 || this == UINT8;
    }

    /** A Boolean, Long, BigInteger, Double or String, from big-endian bytes. NaN for digits that the type doesn't have. */
    Object decode(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return switch (this) {
            case BOOL -> buffer.getShort() != 0;
            case INT8 -> (long) bytes[1];
            case UINT8 -> Byte.toUnsignedLong(bytes[1]);
            case BCD16, BCD32 -> decodeDigits(HexFormat.of().formatHex(bytes));
            case MOD10K32 -> decodeTenThousands(buffer.getChar(), buffer.getChar());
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
        if (!holds(raw)) {
            throw doesNotFit(raw);
        }
        long number = raw.longValue();
        long bits = switch (this) {
            case BCD16, BCD32 -> Long.parseLong(Long.toString(number), 16);
            case MOD10K32 -> (number / 10_000) << 16 | number % 10_000;
            default -> number;
        };
        return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(bits).array(), 8 - registers * 2, 8);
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
        return isBinary()
                && !isOneByte()
                && (isSigned() ? bits.getLowestSetBit() == width - 1 : bits.bitCount() == width);
    }

    private boolean holds(BigInteger raw) {
        int bits = isOneByte() ? 8 : registers * 16;
        if (isSigned()) {
            return raw.bitLength() < bits;
        }
        BigInteger tooLarge = switch (this) {
            case BCD16, BCD32 -> BigInteger.TEN.pow(bits / 4);
            case MOD10K32 -> BigInteger.valueOf(65_536 * 10_000L);
            default -> BigInteger.TWO.pow(bits);
        };
        return raw.signum() >= 0 && raw.compareTo(tooLarge) < 0;
    }

    private static Number decodeDigits(String digits) {
        return digits.chars().allMatch(Character::isDigit) ? (Number) Long.valueOf(digits) : Double.NaN;
    }

    private static Number decodeTenThousands(int high, int low) {
        return low < 10_000 ? (Number) (high * 10_000L + low) : Double.NaN;
    }

    private boolean isSigned() {
        return this == INT8 || this == INT16 || this == INT32 || this == INT64;
    }

    private DeviceException doesNotFit(Number raw) {
        return DeviceException.invalid("the raw value " + raw + " does not fit the type " + this);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
