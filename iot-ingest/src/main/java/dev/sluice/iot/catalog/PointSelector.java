package dev.sluice.iot.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The points that a subscription or a rule covers. */
public final class PointSelector {

    private static final int MAX_PATTERNS = 1000;
    private static final Pattern PATTERN_TEXT = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,300}");
    private static final JsonMapper JSON = new JsonMapper();

    private record Compiled(Glob device, String point) {}

    private final List<PointPattern> patterns;
    private final List<Compiled> compiled;
    /** Grows with the devices seen, and goes with the cached settings at each reload. */
    private final Map<String, Optional<Predicate<String>>> byDevice = new ConcurrentHashMap<>();

    private PointSelector(List<PointPattern> patterns) {
        this.patterns = List.copyOf(patterns);
        this.compiled = patterns.stream()
                .map(pattern ->
                        new Compiled(new Glob(requireNonNull(pattern.device())), requireNonNull(pattern.point())))
                .toList();
    }

    /** Checks the {@code points} of a request. */
    public static PointSelector parse(@Nullable List<PointPattern> patterns) {
        if (patterns == null || patterns.isEmpty() || patterns.size() > MAX_PATTERNS) {
            throw Problem.invalid(
                    "points",
                    "needs 1 to " + MAX_PATTERNS + " patterns, such as [{\"device\": \"ahu-*\", \"point\": \"*\"}].");
        }
        var errors = new InputErrors();
        for (int i = 0; i < patterns.size(); i++) {
            PointPattern pattern = requireNonNullElse(patterns.get(i), new PointPattern(null, null));
            check("points[" + i + "].device", pattern.device(), errors);
            check("points[" + i + "].point", pattern.point(), errors);
        }
        errors.throwIfAny();
        return new PointSelector(patterns);
    }

    public static PointSelector fromJson(String stored) {
        return new PointSelector(List.of(JSON.readValue(stored, PointPattern[].class)));
    }

    public String toJson() {
        return JSON.writeValueAsString(patterns);
    }

    public List<PointPattern> patterns() {
        return patterns;
    }

    /** Tests the point names of a device. Empty if no pattern matches the device. */
    public Optional<Predicate<String>> pointsOf(String device) {
        return byDevice.computeIfAbsent(device, this::compile);
    }

    public boolean matches(String device, String point) {
        return pointsOf(device).filter(points -> points.test(point)).isPresent();
    }

    private Optional<Predicate<String>> compile(String device) {
        var exact = new HashSet<String>();
        var globs = new ArrayList<Glob>();
        for (Compiled pattern : compiled) {
            if (!pattern.device().matches(device)) {
                continue;
            }
            if (pattern.point().contains("*")) {
                globs.add(new Glob(pattern.point()));
            } else {
                exact.add(pattern.point());
            }
        }
        if (exact.isEmpty() && globs.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(point -> {
            for (Glob glob : globs) {
                if (glob.matches(point)) {
                    return true;
                }
            }
            return exact.contains(point);
        });
    }

    private static void check(String field, @Nullable String text, InputErrors errors) {
        if (text == null) {
            errors.add(field, "is required. Use * to match every name.");
        } else if (!PATTERN_TEXT.matcher(text).matches()) {
            errors.add(field, Problem.quote(text) + " must be 1 to 300 characters, with no control character.");
        }
    }
}
