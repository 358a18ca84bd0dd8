package dev.sluice.iot.expression;

import dev.sluice.core.problem.Problem;
import java.math.BigDecimal;
import java.math.MathContext;

/** An operand is a {@link BigDecimal}, a Boolean or a String. True is 1, and text is never taken for a number. */
public final class Operands {

    /** Enough for any 64-bit integer. */
    public static final MathContext DIGITS = new MathContext(20);

    private static final int DIGITS_OF_A_LONG = 19;

    private Operands() {}

    /** From a point's value. */
    public static Object of(Object value) {
        if (value instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        }
        return value instanceof Number number ? new BigDecimal(number.toString()) : value;
    }

    /** As a point's value. */
    public static Object toValue(Object operand) {
        if (!(operand instanceof BigDecimal exact)) {
            return operand;
        }
        BigDecimal number = exact.stripTrailingZeros();
        if (number.scale() <= 0
                && number.precision() - number.scale() <= DIGITS_OF_A_LONG
                && number.toBigInteger().bitLength() < Long.SIZE) {
            return number.longValue();
        }
        double near = number.doubleValue();
        if (!Double.isFinite(near)) {
            throw new NoResult("the result is too large");
        }
        return near;
    }

    public static BigDecimal number(Object operand) {
        if (operand instanceof BigDecimal number) {
            return number;
        }
        if (operand instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        throw new NoResult(Problem.quote(operand) + " is text, where a number is needed");
    }

    static boolean truth(Object operand) {
        return number(operand).signum() != 0;
    }

    static boolean same(Object a, Object b) {
        return (a instanceof String && b instanceof String)
                ? a.equals(b)
                : number(a).compareTo(number(b)) == 0;
    }

    static BigDecimal divide(BigDecimal a, BigDecimal b) {
        if (b.signum() == 0) {
            throw new NoResult("division by zero");
        }
        return a.divide(b, DIGITS);
    }
}
