package dev.sluice.iot.device.pointlist;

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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The errors and warnings of one import. The same complaint about many rows is shown for the first few only. */
final class Report {

    private static final int REPEATS_SHOWN = 10;
    private static final int MOST_SHOWN = 1000;
    private static final int LIKE_WARNINGS_SHOWN = 3;
    private static final Pattern PARTICULARS = Pattern.compile("\"[^\"]*\"|\\d+");

    private final Map<InputError, Set<Long>> errors = new LinkedHashMap<>();
    /** By what is left of each without its names and numbers. */
    private final Map<String, Set<String>> warnings = new LinkedHashMap<>();

    void error(long line, @Nullable String field, String message) {
        errors.computeIfAbsent(new InputError(null, field, message), unused -> new LinkedHashSet<>())
                .add(line);
    }

    void warn(String message) {
        warnings.computeIfAbsent(PARTICULARS.matcher(message).replaceAll(""), kind -> new LinkedHashSet<>())
                .add(message);
    }

    void warn(long line, String message) {
        warn("line " + line + ": " + message);
    }

    /** Takes what is wrong with the input as faults of the line. Any other refusal ends the import. */
    void noteProblemsOf(long line, Runnable work) {
        try {
            work.run();
        } catch (Problem problem) {
            if (problem.errors().isEmpty()) {
                throw problem;
            }
            problem.errors().forEach(error -> error(line, error.field(), error.message()));
        }
    }

    void take(ListedRow row) {
        row.fields().faults().forEach(fault -> error(row.line(), fault.field(), fault.message()));
        row.fields().warnings().forEach(this::warn);
    }

    List<String> warnings() {
        return warnings.values().stream()
                .flatMap(Report::summarised)
                .limit(MOST_SHOWN)
                .toList();
    }

    private static Stream<String> summarised(Set<String> alike) {
        return alike.size() <= LIKE_WARNINGS_SHOWN
                ? alike.stream()
                : Stream.of(alike.iterator().next() + " There are " + (alike.size() - 1) + " more like this.");
    }

    void throwIfInvalid() {
        var shown = new ArrayList<InputError>();
        errors.forEach((error, noted) -> {
            List<Long> lines = List.copyOf(noted);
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
