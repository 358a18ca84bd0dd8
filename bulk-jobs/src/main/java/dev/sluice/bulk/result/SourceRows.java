package dev.sluice.bulk.result;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.item.SourceLayout;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Lays results out as the upload was, so that they can be mended and uploaded again. */
record SourceRows(SourceLayout layout) {
    private static final int MAX_COLUMNS = 1000;
    private static final int LONGEST_PLAIN_SCALE = 100;

    /** For a group that was uploaded as JSON: a column for each field of these items. */
    static SourceRows ofFields(Stream<ItemReport> reports) {
        Set<String> fields = new LinkedHashSet<>();
        reports.forEach(report -> {
            ExactJson.parseOrQuote(report.item()).propertyNames().stream()
                    .filter(fields::add)
                    .forEach(name -> RequestMemory.hold(50 + 2L * name.length()));
            if (fields.size() > MAX_COLUMNS) {
                throw Problem.invalid(
                        "layout", "source takes items with up to " + MAX_COLUMNS + " different fields. Leave it out.");
            }
        });
        return new SourceRows(new SourceLayout(
                fields.stream()
                        .map(field -> new SourceLayout.Column(field, field))
                        .toList(),
                ',',
                '.'));
    }

    List<String> header() {
        return Stream.concat(layout.columns().stream().map(SourceLayout.Column::header), SourceLayout.ADDED.stream())
                .toList();
    }

    List<@Nullable Object> cells(ItemReport report) {
        JsonNode item = ExactJson.parseOrQuote(report.item());
        List<@Nullable Object> cells = new ArrayList<>();
        layout.columns().forEach(column -> cells.add(cell(item.path(column.field()))));
        cells.add(report.line());
        cells.add(WireNames.of(report.status()));
        cells.add(report.error());
        return cells;
    }

    private static @Nullable Object cell(JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            return null;
        }
        if (!value.isNumber() || Math.abs(value.decimalValue().scale()) > LONGEST_PLAIN_SCALE) {
            return value.isString() ? value.asString() : value.toString();
        }
        BigDecimal number = value.decimalValue();
        // 1.2500 can't be taken for thousands when it comes back.
        return Decimals.mayGroupThousands(number.toPlainString()) ? number.setScale(number.scale() + 1) : number;
    }
}
