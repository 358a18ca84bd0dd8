package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.Token;
import dev.sluice.iot.expression.Syntax;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A formula that comes down to {@code x * scale + offset}, perhaps times ten to the power of another register. It is
 * only parsed, never run.
 */
record Formula(
        BigDecimal scale, BigDecimal offset, @Nullable String scaleFactorAddress) {

    private static final int MAX_LENGTH = 200;
    private static final Pattern SCALE_FACTOR =
            Pattern.compile("Math\\.pow\\(10,sf\\[['\"]?(\\d{1,6})['\"]?]([+-]\\d{1,2})?\\)");
    private static final Pattern POWER_OF_TEN = Pattern.compile("Math\\.pow\\(10,([+-]?\\d{1,2})\\)");

    /** Empty for anything else. */
    static Optional<Formula> parse(String text) {
        if (text.length() > MAX_LENGTH || text.matches("(?s).*\\w\\s+[\\d.].*")) {
            return Optional.empty();
        }
        String compact = text.replaceAll("\\s|^\\s*return\\b|;\\s*$", "");
        List<String> addresses = SCALE_FACTOR
                .matcher(compact)
                .results()
                .map(match -> match.group(1))
                .toList();
        String arithmetic = SCALE_FACTOR
                .matcher(compact)
                .replaceAll(match -> "(\0*1e" + requireNonNullElse(match.group(2), "0") + ")");
        arithmetic = POWER_OF_TEN.matcher(arithmetic).replaceAll("(1e$1)");
        if (addresses.size() > 1 || !arithmetic.matches("[\\dxXeE.+*/()\\x00-]+")) {
            return Optional.empty();
        }
        try {
            Terms terms = terms(Syntax.parse(arithmetic.replace('\0', 'f')));
            BigDecimal scale = terms.of(addresses.isEmpty() ? Terms.X : Terms.X | Terms.FACTOR);
            boolean sane = Stream.of(scale, terms.of(0)).allMatch(number -> Math.abs(number.scale()) < 90);
            boolean linear = sane
                    && scale.signum() != 0
                    && terms.of(Terms.FACTOR).signum() == 0
                    && (addresses.isEmpty() || terms.of(Terms.X).signum() == 0);
            return linear
                    ? Optional.of(new Formula(
                            scale, terms.of(0), addresses.stream().findFirst().orElse(null)))
                    : Optional.empty();
        } catch (ArithmeticException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Terms terms(ASTNode node) {
        Token token = node.getToken();
        if (token.getType() == Token.TokenType.NUMBER_LITERAL) {
            return Terms.single(0, Syntax.number(token));
        }
        List<Terms> operands = node.getParameters().stream().map(Formula::terms).toList();
        return switch (token.getValue()) {
            case "x", "X" -> Terms.single(Terms.X, BigDecimal.ONE);
            case "f" -> Terms.single(Terms.FACTOR, BigDecimal.ONE);
            case "+", "-" -> {
                Terms last = operands.get(operands.size() - 1)
                        .times(Terms.single(0, new BigDecimal(token.getValue() + "1")));
                yield operands.size() == 1 ? last : operands.get(0).plus(last);
            }
            case "*" -> operands.get(0).times(operands.get(1));
            case "/" -> operands.get(0).times(operands.get(1).reciprocal());
            default -> throw new ArithmeticException("not arithmetic");
        };
    }

    /** A sum of terms. Each key is the set of variables, as bits, that its coefficient multiplies. */
    private record Terms(Map<Integer, BigDecimal> coefficients) {

        static final int X = 1;
        static final int FACTOR = 2;

        static Terms single(int variables, BigDecimal coefficient) {
            return new Terms(Map.of(variables, coefficient));
        }

        BigDecimal of(int variables) {
            return coefficients.getOrDefault(variables, BigDecimal.ZERO);
        }

        Terms plus(Terms other) {
            var sum = new HashMap<>(coefficients);
            other.coefficients.forEach(
                    (variables, value) -> sum.merge(variables, value, (a, b) -> a.add(b, MathContext.DECIMAL128)));
            return new Terms(sum);
        }

        Terms times(Terms other) {
            var product = new Terms(Map.of());
            for (int mine : coefficients.keySet()) {
                for (int theirs : other.coefficients.keySet()) {
                    if ((mine & theirs) != 0) {
                        throw new ArithmeticException("not linear");
                    }
                    product = product.plus(
                            single(mine | theirs, of(mine).multiply(other.of(theirs), MathContext.DECIMAL128)));
                }
            }
            return product;
        }

        Terms reciprocal() {
            if (!coefficients.keySet().equals(Set.of(0))) {
                throw new ArithmeticException("not linear");
            }
            return single(0, BigDecimal.ONE.divide(of(0), MathContext.DECIMAL128));
        }
    }
}
