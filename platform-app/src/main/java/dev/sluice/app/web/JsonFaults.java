package dev.sluice.app.web;

import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.util.Collection;
import java.util.stream.Collectors;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says what is wrong with a JSON body in the client's terms rather than Java's. */
final class JsonFaults {
    private JsonFaults() {}

    static InputError explain(JacksonException fault) {
        String field = fault.getPath().stream()
                .map(step ->
                        step.getPropertyName() != null ? "." + step.getPropertyName() : "[" + step.getIndex() + "]")
                .collect(Collectors.joining())
                .replaceFirst("^\\.", "");
        long line = fault.getLocation() == null ? 0 : fault.getLocation().getLineNr();
        return new InputError(line > 0 ? line : null, field.isEmpty() ? null : field, message(fault));
    }

    private static String message(JacksonException fault) {
        if (fault instanceof UnrecognizedPropertyException unknown) {
            return "is not a known field. The fields are "
                    + unknown.getKnownPropertyIds().stream()
                            .map(String::valueOf)
                            .sorted()
                            .collect(Collectors.joining(", "))
                    + ".";
        }
        if (fault instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            String value =
                    fault instanceof InvalidFormatException format ? ", not " + Problem.quote(format.getValue()) : "";
            return "must be " + expected(ClassUtils.resolvePrimitiveIfNecessary(mismatch.getTargetType())) + value
                    + ".";
        }
        if (fault.getCause() instanceof IllegalArgumentException cause) {
            return String.valueOf(cause.getMessage());
        }
        return fault instanceof StreamReadException ? JsonRecords.syntaxFault(fault) : JsonRecords.describe(fault);
    }

    static String expected(Class<?> type) {
        if (type.isEnum()) {
            return "one of " + WireNames.choices(type);
        } else if (type == Integer.class || type == Long.class) {
            return "a whole number";
        } else if (Number.class.isAssignableFrom(type)) {
            return "a number";
        } else if (type == Boolean.class) {
            return "true or false";
        } else if (type == String.class) {
            return "text";
        }
        return type.isArray() || Collection.class.isAssignableFrom(type) ? "an array" : "an object";
    }
}
