package dev.sluice.iot.device.write;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Limits;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** What a point list allows. The worker asks when a write is submitted, and the poller again before sending it. */
final class WriteRules {

    private WriteRules() {}

    static Command command(JsonNode value, int priority, BooleanSupplier permit, Duration validFor) {
        Object plain = value.isNull()
                ? null
                : value.isNumber()
                        ? value.decimalValue()
                        : value.isBoolean() ? (Object) value.booleanValue() : value.asString();
        return new Command(plain, priority, permit, validFor);
    }

    /** The number of the state that a text names. A point with states takes no other word, since its "on" may be 0. */
    static JsonNode withoutStateName(PointDefinition point, JsonNode value) throws DeviceException {
        String states = point.traits().states();
        if (states == null || !value.isString()) {
            return value;
        }
        String text = value.asString().strip();
        List<Long> named = States.numbersOf(states, text);
        boolean plain = text.matches("(?i)true|false|[+-]?\\d[\\d.e+-]*");
        if (named.isEmpty() && plain) {
            return value;
        }
        boolean namesAnotherNumber = text.matches("-?\\d{1,18}")
                && !named.contains(Long.valueOf(text))
                && States.nameOf(states, Long.valueOf(text)) != null;
        if (named.size() != 1 || namesAnotherNumber) {
            throw DeviceException.invalid(
                    Problem.quote(text) + (named.isEmpty() ? " is not one" : " could be more than one")
                            + " of the point's states: " + states.replace("|", ", "));
        }
        return JsonNodeFactory.instance.numberNode(named.get(0));
    }

    static Optional<WriteOutcome> refusal(PointDefinition point, JsonNode value) {
        if (!point.writable()) {
            return Optional.of(WriteOutcome.failed(
                    WriteFailure.NOT_WRITABLE, Problem.quote(point.name()) + " is not marked writable."));
        }
        Limits limits = Limits.of(point);
        if (value.isNull() || !limits.exist()) {
            return Optional.empty();
        }
        BigDecimal number;
        try {
            number = magnitude(command(value, 0, () -> false, Duration.ZERO));
        } catch (DeviceException e) {
            return Optional.of(WriteOutcome.failed(WriteFailure.INVALID_VALUE, sentence(e.reason())));
        }
        return limits.admit(number)
                ? Optional.empty()
                : Optional.of(WriteOutcome.failed(
                        WriteFailure.OUT_OF_RANGE,
                        "%s must be %s, and %s is not."
                                .formatted(Problem.quote(point.name()), limits.describe(), number)));
    }

    static String sentence(String reason) {
        return reason.isEmpty() ? reason : Character.toUpperCase(reason.charAt(0)) + reason.substring(1) + ".";
    }

    /** Against limits, true counts as 1 and false as 0. */
    private static BigDecimal magnitude(Command command) throws DeviceException {
        try {
            return command.flag() ? BigDecimal.ONE : BigDecimal.ZERO;
        } catch (DeviceException notAFlag) {
            return command.number();
        }
    }
}
