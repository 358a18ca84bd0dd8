package dev.sluice.iot.driver.modbus;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Neighbouring bits of a number, counted from its least significant. */
record BitRange(int low, int high) {

    static final BitRange LOW_BYTE = new BitRange(0, 7);

    private static final Pattern RANGE = Pattern.compile("(\\d{1,2}) ?(?:-|–|\\.\\.) ?(\\d{1,2})");

    static @Nullable BitRange parse(String text) {
        Matcher range = RANGE.matcher(text);
        if (!range.matches()) {
            return null;
        }
        int one = Integer.parseInt(range.group(1));
        int other = Integer.parseInt(range.group(2));
        return new BitRange(Math.min(one, other), Math.max(one, other));
    }

    int count() {
        return high - low + 1;
    }

    /** The bits of big-endian bytes, as a number with no sign. */
    BigInteger of(byte[] bytes) {
        return new BigInteger(1, bytes).shiftRight(low).and(mask());
    }

    /** The bytes with these bits replaced by the lowest of {@code value}. */
    byte[] into(byte[] bytes, BigInteger value) {
        long whole = new BigInteger(1, bytes)
                .andNot(mask().shiftLeft(low))
                .or(value.and(mask()).shiftLeft(low))
                .longValue();
        return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(whole).array(), 8 - bytes.length, 8);
    }

    private BigInteger mask() {
        return BigInteger.TWO.pow(count()).subtract(BigInteger.ONE);
    }

    @Override
    public String toString() {
        return low + "-" + high;
    }
}
