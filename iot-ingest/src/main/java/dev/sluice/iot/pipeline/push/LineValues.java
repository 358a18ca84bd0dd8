package dev.sluice.iot.pipeline.push;

import java.math.BigInteger;
import java.nio.CharBuffer;
import java.util.Set;
import tools.jackson.core.io.NumberInput;

/** The numbers and booleans of line protocol. Anything else gives a {@link NumberFormatException}. */
final class LineValues {

    private static final Set<String> TRUE = Set.of("t", "T", "true", "True", "TRUE");
    private static final Set<String> FALSE = Set.of("f", "F", "false", "False", "FALSE");

    private LineValues() {}

    static Object parse(char[] text, int from, int to) {
        if (from == to || text[from] > '9') {
            return flag(new String(text, from, to - from));
        }
        return switch (text[to - 1]) {
            case 'i' -> integer(text, from, to - 1);
            case 'u' -> unsigned(Long.parseUnsignedLong(CharBuffer.wrap(text), from, to - 1, 10));
            default -> real(text, from, to);
        };
    }

    static long integer(char[] text, int from, int to) {
        return Long.parseLong(CharBuffer.wrap(text), from, to, 10);
    }

    private static Object unsigned(long bits) {
        return bits >= 0 ? (Object) bits : new BigInteger(Long.toUnsignedString(bits));
    }

    /** Java's own reader would also take 0x1p3, 1f and Infinity. */
    private static double real(char[] text, int from, int to) {
        for (int i = from; i < to; i++) {
            if (text[i] > '9' && text[i] != 'e' && text[i] != 'E') {
                throw new NumberFormatException();
            }
        }
        double number = NumberInput.parseDouble(text, from, to - from, true);
        if (!Double.isFinite(number)) {
            throw new NumberFormatException();
        }
        return number;
    }

    private static boolean flag(String word) {
        if (!TRUE.contains(word) && !FALSE.contains(word)) {
            throw new NumberFormatException();
        }
        return TRUE.contains(word);
    }
}
