package dev.sluice.iot.expression;

import com.ezylang.evalex.config.ExpressionConfiguration;
import com.ezylang.evalex.config.MapBasedFunctionDictionary;
import com.ezylang.evalex.functions.basic.CoalesceFunction;
import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.ParseException;
import com.ezylang.evalex.parser.Token;
import dev.sluice.core.problem.Problem;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/**
 * Parses with EvalEx. The tree is not run by it, since its operators would compare text with a number, or true with 1, and
 * quietly answer false.
 */
public final class Syntax {

    private static final int LONGEST = 2000;
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40})([eE][+-]?\\d{1,2})?");
    static final List<String> FUNCTIONS =
            List.of("point", "sum", "avg", "min", "max", "rate", "unchangedFor", "if", "abs");

    private static final ExpressionConfiguration GRAMMAR = grammar();

    private Syntax() {}

    /** Throws {@link IllegalArgumentException} with the place of a fault. */
    public static ASTNode parse(String text) {
        if (text.length() > LONGEST) {
            throw new IllegalArgumentException("is over the limit of " + LONGEST + " characters.");
        }
        try {
            return new com.ezylang.evalex.Expression(text, GRAMMAR).getAbstractSyntaxTree();
        } catch (ParseException e) {
            throw fault(e.getStartPosition(), StringUtils.uncapitalize(String.valueOf(e.getMessage())));
        } catch (RuntimeException e) {
            // Its parser breaks off at some misplaced commas and brackets.
            throw new IllegalArgumentException("has a comma or a bracket out of place.", e);
        }
    }

    public static BigDecimal number(Token literal) {
        if (!NUMBER.matcher(literal.getValue()).matches()) {
            throw fault(
                    literal.getStartPosition(),
                    Problem.quote(literal.getValue()) + " is not a decimal number of a usual size");
        }
        return new BigDecimal(literal.getValue());
    }

    public static IllegalArgumentException fault(int place, String what) {
        return new IllegalArgumentException("at character " + place + ": " + what + ".");
    }

    private static ExpressionConfiguration grammar() {
        var functions = new MapBasedFunctionDictionary();
        // Any function that takes any number of arguments will do.
        FUNCTIONS.forEach(name -> functions.addFunction(name, new CoalesceFunction()));
        return ExpressionConfiguration.builder()
                .functionDictionary(functions)
                .defaultConstants(Map.of())
                .arraysAllowed(false)
                .structuresAllowed(false)
                .implicitMultiplicationAllowed(false)
                .singleQuoteStringLiteralsAllowed(true)
                .build();
    }
}
