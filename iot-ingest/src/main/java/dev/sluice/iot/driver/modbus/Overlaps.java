package dev.sluice.iot.driver.modbus;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.PointDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds values that begin inside another, which nearly always means a wrong type, length or address. */
final class Overlaps {

    private record Named(String name, Span span) {}

    private Overlaps() {}

    static List<String> in(List<PointDefinition> points) {
        List<Named> values = points.stream()
                .map(point -> new Named(point.name(), Location.of(point).span()))
                .sorted(Comparator.comparing((Named value) -> value.span().table())
                        .thenComparingInt(value -> value.span().start()))
                .toList();
        var warnings = new ArrayList<String>();
        for (int i = 1; i < values.size(); i++) {
            Named before = values.get(i - 1);
            Named value = values.get(i);
            Span span = value.span();
            if (span.table() == before.span().table()
                    && span.start() > before.span().start()
                    && span.start() < before.span().end()) {
                warnings.add("%s begins at %s %d, inside %s. Check the type and length of both."
                        .formatted(
                                Problem.quote(value.name()), span.table(), span.start(), Problem.quote(before.name())));
            }
        }
        return warnings;
    }
}
