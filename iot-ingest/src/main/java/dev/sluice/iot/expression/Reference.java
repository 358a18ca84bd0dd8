package dev.sluice.iot.expression;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an expression reads.
 *
 * @param device null for the expression's own. Like {@code point}, it is a pattern if the kind has many inputs
 * @param window the milliseconds that a rate is taken over
 * @param place where it stands in the text, from 1
 */
public record Reference(Kind kind, @Nullable String device, String point, long window, int place) {

    public enum Kind {
        POINT,
        RATE,
        UNCHANGED_FOR,
        SUM,
        AVG,
        MIN,
        MAX
    }

    public boolean isPattern() {
        return kind != Kind.POINT && kind != Kind.RATE && kind != Kind.UNCHANGED_FOR;
    }

    /** For a pattern: its figure from those of its points, of which there is at least one. */
    public BigDecimal combine(List<BigDecimal> numbers) {
        return switch (kind) {
            case MIN -> Collections.min(numbers);
            case MAX -> Collections.max(numbers);
            default -> {
                BigDecimal sum = numbers.stream().reduce(BigDecimal.ZERO, (a, b) -> a.add(b, Operands.DIGITS));
                yield kind == Kind.AVG ? sum.divide(BigDecimal.valueOf(numbers.size()), Operands.DIGITS) : sum;
            }
        };
    }
}
