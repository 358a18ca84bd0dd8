package dev.sluice.iot.device.pointlist;

import dev.sluice.core.input.Decimals;
import dev.sluice.core.problem.InputError;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Lays JSON objects out as rows, with a column for each field that any of them has. */
final class ObjectRows {

    private final List<String> header = new ArrayList<>();
    private final List<Sheet.Row> rows = new ArrayList<>();
    private final List<InputError> faults = new ArrayList<>();

    void add(long line, JsonNode object) {
        Sheet.checkSize(rows.size() + faults.size() + 1L, 0);
        if (!object.isObject()) {
            faults.add(InputError.at(line, null, "a point is a JSON object, such as {\"name\": \"power\"}."));
            return;
        }
        Sheet.checkSize(0, object.size());
        object.propertyNames().stream().filter(name -> !header.contains(name)).forEach(header::add);
        Sheet.checkSize(0, header.size());
        rows.add(Sheet.Row.held(
                line, header.stream().map(name -> cell(object.path(name))).toList()));
    }

    void fault(long line, String field, String message) {
        faults.add(InputError.at(line, field, message));
        Sheet.checkSize((long) rows.size() + faults.size(), 0);
    }

    private static String cell(JsonNode value) {
        return value.isContainer() ? value.toString() : value.isNull() || value.isMissingNode() ? "" : value.asString();
    }

    Sheet sheet(List<String> notes) {
        return new Sheet(header.isEmpty() ? List.of("name") : header, 1, rows, Decimals.POINT, faults, notes);
    }
}
