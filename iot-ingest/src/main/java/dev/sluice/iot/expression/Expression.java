package dev.sluice.iot.expression;

import static java.util.Objects.requireNonNullElse;

import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.Token;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.driver.Fields;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A checked expression. It can only work on its references, and costs no more than its length. Safe on any thread. */
public final class Expression {

    /** A part of it, given the operand of each reference. */
    private interface Term {
        Object of(List<Object> inputs);
    }

    private final String text;
    private final List<Reference> references = new ArrayList<>();
    private final Term root;

    /** @throws IllegalArgumentException with the place of the fault */
    public Expression(String text) {
        this.text = text;
        this.root = term(Syntax.parse(text));
        if (references.isEmpty()) {
            throw new IllegalArgumentException("reads no point, so it would never have a value. Use point(\"name\").");
        }
    }

    public String text() {
        return text;
    }

    public List<Reference> references() {
        return Collections.unmodifiableList(references);
    }

    /** Its text once a device has another name. It refuses where a pattern would then leave the device out. */
    public String withDeviceRenamed(String from, String to) {
        for (Reference reference : references) {
            String device = reference.device();
            if (device != null
                    && !device.equals(from)
                    && reference.isPattern()
                    && new Glob(device).matches(from)
                    && !new Glob(device).matches(to)) {
                throw Problem.conflict("The expression " + Problem.quote(text)
                        + " would leave the device out under its new name. Change it first, or choose a name that "
                        + Problem.quote(device) + " matches.");
            }
        }
        return Pattern.compile("((?i:point|sum|avg|min|max)\\s*\\(\\s*([\"']))" + Pattern.quote(from) + "(\\2\\s*,)")
                .matcher(text)
                .replaceAll("$1" + Matcher.quoteReplacement(to) + "$3");
    }

    /** Refuses where a pattern would leave out a point that is renamed on these devices. */
    public void checkPointRename(String ownDevice, Set<String> devices, String from, String to) {
        for (Reference reference : references) {
            var point = new Glob(reference.point());
            if (reference.isPattern()
                    && point.matches(from)
                    && !point.matches(to)
                    && devices.stream()
                            .anyMatch(new Glob(requireNonNullElse(reference.device(), ownDevice))::matches)) {
                throw Problem.conflict("The expression " + Problem.quote(text)
                        + " would leave the point out under its new name. Change it first.");
            }
        }
    }

    /** Takes an {@linkplain Operands operand} for each reference, and returns a point's value or throws {@link NoResult}. */
    public Object evaluate(List<Object> inputs) {
        return Operands.toValue(root.of(inputs));
    }

    private Term term(ASTNode node) {
        Token token = node.getToken();
        return switch (token.getType()) {
            case NUMBER_LITERAL -> constant(Syntax.number(token));
            case STRING_LITERAL -> constant(token.getValue());
            case VARIABLE_OR_CONSTANT -> word(node);
            case PREFIX_OPERATOR ->
                prefix(token.getValue(), term(node.getParameters().get(0)));
            case INFIX_OPERATOR ->
                infix(
                        node,
                        term(node.getParameters().get(0)),
                        term(node.getParameters().get(1)));
            case FUNCTION -> call(node);
            default -> throw fault(node, Problem.quote(token.getValue()) + " is out of place");
        };
    }

    private static Term constant(Object value) {
        return inputs -> value;
    }

    private static Term word(ASTNode node) {
        String word = node.getToken().getValue();
        if (!word.equalsIgnoreCase("true") && !word.equalsIgnoreCase("false")) {
            throw fault(
                    node,
                    Problem.quote(word) + " means nothing here. For a point, write point(" + Problem.quote(word) + ")");
        }
        return constant(word.equalsIgnoreCase("true"));
    }

    private static Term prefix(String operator, Term operand) {
        return switch (operator) {
            case "!" -> inputs -> !Operands.truth(operand.of(inputs));
            case "-" -> inputs -> Operands.number(operand.of(inputs)).negate();
            default -> inputs -> Operands.number(operand.of(inputs));
        };
    }

    private static Term infix(ASTNode node, Term left, Term right) {
        return switch (node.getToken().getValue()) {
            case "+" -> numeric(left, right, (a, b) -> a.add(b, Operands.DIGITS));
            case "-" -> numeric(left, right, (a, b) -> a.subtract(b, Operands.DIGITS));
            case "*" -> numeric(left, right, (a, b) -> a.multiply(b, Operands.DIGITS));
            case "/" -> numeric(left, right, Operands::divide);
            case "<" -> numeric(left, right, (a, b) -> a.compareTo(b) < 0);
            case "<=" -> numeric(left, right, (a, b) -> a.compareTo(b) <= 0);
            case ">" -> numeric(left, right, (a, b) -> a.compareTo(b) > 0);
            case ">=" -> numeric(left, right, (a, b) -> a.compareTo(b) >= 0);
            case "==", "=" -> inputs -> Operands.same(left.of(inputs), right.of(inputs));
            case "!=", "<>" -> inputs -> !Operands.same(left.of(inputs), right.of(inputs));
            case "&&" -> inputs -> Operands.truth(left.of(inputs)) && Operands.truth(right.of(inputs));
            case "||" -> inputs -> Operands.truth(left.of(inputs)) || Operands.truth(right.of(inputs));
            default ->
                throw fault(node, "there is no operator " + node.getToken().getValue());
        };
    }

    private static Term numeric(Term left, Term right, BiFunction<BigDecimal, BigDecimal, Object> operation) {
        return inputs -> operation.apply(Operands.number(left.of(inputs)), Operands.number(right.of(inputs)));
    }

    private Term call(ASTNode node) {
        List<ASTNode> arguments = node.getParameters();
        String name = node.getToken().getValue().toLowerCase(Locale.ROOT);
        if (name.equals("if")) {
            require(node, arguments.size() == 3, "if(condition, a, b)");
            List<Term> terms = arguments.stream().map(this::term).toList();
            return inputs ->
                    terms.get(Operands.truth(terms.get(0).of(inputs)) ? 1 : 2).of(inputs);
        }
        if (name.equals("abs")) {
            require(node, arguments.size() == 1, "abs(a)");
            Term operand = term(arguments.get(0));
            return inputs -> Operands.number(operand.of(inputs)).abs();
        }
        if ((name.equals("min") || name.equals("max"))
                && arguments.size() > 1
                && arguments.stream().noneMatch(Expression::isText)) {
            return arguments.stream()
                    .map(this::term)
                    .reduce((a, b) -> numeric(a, b, name.equals("min") ? BigDecimal::min : BigDecimal::max))
                    .orElseThrow();
        }
        references.add(reference(node, name));
        int index = references.size() - 1;
        return inputs -> inputs.get(index);
    }

    private static Reference reference(ASTNode node, String function) {
        List<ASTNode> arguments = node.getParameters();
        return switch (function) {
            case "point" -> names(node, Reference.Kind.POINT, 0, "point(\"supply\") or point(\"ahu-1\", \"supply\")");
            case "rate" -> {
                require(
                        node,
                        arguments.size() == 2 && isPoint(arguments.get(0)) && isText(arguments.get(1)),
                        "rate(point(\"level\"), \"10m\")");
                yield names(arguments.get(0), Reference.Kind.RATE, window(arguments.get(1)), "point(\"level\")");
            }
            case "unchangedfor" -> {
                require(node, arguments.size() == 1 && isPoint(arguments.get(0)), "unchangedFor(point(\"level\"))");
                yield names(arguments.get(0), Reference.Kind.UNCHANGED_FOR, 0, "point(\"level\")");
            }
            default ->
                names(node, WireNames.parse(Reference.Kind.class, function), 0, function + "(\"flat-*\", \"power\")");
        };
    }

    private static Reference names(ASTNode node, Reference.Kind kind, long window, String example) {
        List<ASTNode> names = node.getParameters();
        require(node, (names.size() == 1 || names.size() == 2) && names.stream().allMatch(Expression::isName), example);
        return new Reference(
                kind,
                names.size() == 2 ? names.get(0).getToken().getValue() : null,
                names.get(names.size() - 1).getToken().getValue(),
                window,
                node.getToken().getStartPosition());
    }

    private static long window(ASTNode node) {
        Fields given = Fields.of(Map.of("window", node.getToken().getValue()));
        Duration window = given.duration("window", "1s", "31d", Duration.ZERO);
        require(node, !window.isZero(), "a time from \"1s\" to \"31d\"");
        return window.toMillis();
    }

    private static boolean isText(ASTNode node) {
        return node.getToken().getType() == Token.TokenType.STRING_LITERAL;
    }

    private static boolean isName(ASTNode node) {
        return isText(node) && node.getToken().getValue().matches("[^\\p{Cc}\\p{Cs}]{1,300}");
    }

    private static boolean isPoint(ASTNode node) {
        return node.getToken().getType() == Token.TokenType.FUNCTION
                && node.getToken().getValue().equalsIgnoreCase("point");
    }

    private static void require(ASTNode node, boolean holds, String example) {
        if (!holds) {
            throw fault(node, "this must be like " + example);
        }
    }

    private static IllegalArgumentException fault(ASTNode node, String what) {
        return Syntax.fault(node.getToken().getStartPosition(), what);
    }
}
