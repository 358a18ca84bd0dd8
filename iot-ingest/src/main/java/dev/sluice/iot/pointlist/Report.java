package dev.sluice.iot.pointlist;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The errors and warnings of one import. The same complaint about many rows is shown for the first few only. */
final class Report {

    private static final int REPEATS_SHOWN = 10;
    private static final int MOST_SHOWN = 1000;

    private final Map<InputError, List<Long>> errors = new LinkedHashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    void error(long line, @Nullable String field, String message) {
        errors.computeIfAbsent(new InputError(null, field, message), unused -> new ArrayList<>())
                .add(line);
    }

    void warn(String message) {
        if (warnings.size() < MOST_SHOWN) {
            warnings.add(message);
        }
    }

    void warn(long line, String message) {
        warn("line " + line + ": " + message);
    }

    void take(ListedRow row) {
        row.fields().faults().forEach(fault -> error(row.line(), fault.field(), fault.message()));
        row.fields().warnings().forEach(this::warn);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    void throwIfInvalid() {
        var shown = new ArrayList<InputError>();
        errors.forEach((error, lines) -> {
            for (int i = 0; i < Math.min(lines.size(), REPEATS_SHOWN); i++) {
                boolean more = i == REPEATS_SHOWN - 1 && lines.size() > REPEATS_SHOWN;
                String rest = more ? " The same goes for " + (lines.size() - REPEATS_SHOWN) + " more rows." : "";
                shown.add(InputError.at(lines.get(i), error.field(), error.message() + rest));
            }
        });
        if (!shown.isEmpty()) {
            shown.sort(Comparator.comparingLong(error -> requireNonNull(error.line())));
            throw Problem.invalid(shown.subList(0, Math.min(shown.size(), MOST_SHOWN)));
        }
    }
}
