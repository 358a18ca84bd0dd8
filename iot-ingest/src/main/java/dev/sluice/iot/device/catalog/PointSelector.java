package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Labels;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.TextSize;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The points that a subscription or a rule covers. It remembers nothing of the names that it is asked about. */
public final class PointSelector {

    private static final int MAX_PATTERNS = 1000;
    private static final Pattern PATTERN_TEXT = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,300}");
    private static final JsonMapper JSON = new JsonMapper();

    public static final PointSelector EVERY_POINT = new PointSelector(List.of(new PointPattern("*", "*")));

    private record Wildcard(Glob device, Map<String, String> labels, NamePatterns points) {}

    private final List<PointPattern> patterns;
    private final Map<String, NamePatterns> byExactDevice = new HashMap<>();
    private final List<Wildcard> wildcards = new ArrayList<>();
    private final int hash;

    private PointSelector(List<PointPattern> patterns) {
        this.patterns = List.copyOf(patterns);
        this.hash = patterns.hashCode();
        patterns.stream()
                .collect(Collectors.groupingBy(
                        pattern -> Map.entry(requireNonNull(pattern.device()), pattern.wantedLabels()),
                        Collectors.mapping(pattern -> requireNonNull(pattern.point()), Collectors.toList())))
                .forEach((device, points) -> {
                    if (device.getKey().contains("*") || !device.getValue().isEmpty()) {
                        wildcards.add(
                                new Wildcard(new Glob(device.getKey()), device.getValue(), new NamePatterns(points)));
                    } else {
                        byExactDevice.put(device.getKey(), new NamePatterns(points));
                    }
                });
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
            Labels.check("points[" + i + "].labels", pattern.labels());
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
    public Optional<Predicate<String>> pointsOf(KnownDevice device, TenantId viewer) {
        return pointsOf(device.nameFor(viewer), name -> device.labelsFor(viewer));
    }

    /** {@code labels} is asked for the device's only if a pattern has some. */
    public Optional<Predicate<String>> pointsOf(String device, Function<String, Map<String, String>> labels) {
        NamePatterns named = byExactDevice.get(device);
        if (wildcards.isEmpty()) {
            return Optional.ofNullable(named);
        }
        var matching = new ArrayList<NamePatterns>(1);
        if (named != null) {
            matching.add(named);
        }
        for (Wildcard wildcard : wildcards) {
            if (wildcard.device().matches(device)
                    && (wildcard.labels().isEmpty() || Labels.select(wildcard.labels(), labels.apply(device)))) {
                matching.add(wildcard.points());
            }
        }
        return switch (matching.size()) {
            case 0 -> Optional.empty();
            case 1 -> Optional.of(matching.get(0));
            default -> Optional.of(point -> matching.stream().anyMatch(points -> points.test(point)));
        };
    }

    /** The entries whose keys some device pattern matches, whatever their labels. It looks only at those that start as a pattern does. */
    public <V> Collection<Map.Entry<String, V>> devicesIn(NavigableMap<String, V> byName) {
        var found = new LinkedHashMap<String, V>();
        for (String name : byExactDevice.keySet()) {
            Optional.ofNullable(byName.get(name)).ifPresent(device -> found.put(name, device));
        }
        for (Wildcard wildcard : wildcards) {
            String prefix = wildcard.device().prefix();
            for (Map.Entry<String, V> device : byName.tailMap(prefix, true).entrySet()) {
                if (!device.getKey().startsWith(prefix)) {
                    break;
                }
                if (wildcard.device().matches(device.getKey())) {
                    found.put(device.getKey(), device.getValue());
                }
            }
        }
        return found.entrySet();
    }

    /** Its text is held as given and as parts, of which each takes about 50 bytes more. */
    public long bytes() {
        return patterns.stream()
                .map(pattern -> pattern.device() + pattern.point() + pattern.labels())
                .mapToLong(text -> 300
                        + 2L * TextSize.bytesOf(text)
                        + 50 * text.chars().filter(c -> c == '*').count())
                .sum();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PointSelector selector && patterns.equals(selector.patterns);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** The patterns that match none of {@code points}. */
    public List<PointPattern> unmatched(List<VisiblePoint> points, Function<String, Map<String, String>> labels) {
        Map<String, List<String>> byDevice = points.stream()
                .collect(Collectors.groupingBy(
                        VisiblePoint::deviceName, Collectors.mapping(VisiblePoint::name, Collectors.toList())));
        return patterns.stream()
                .filter(pattern -> !matchesAny(pattern, byDevice, labels))
                .toList();
    }

    private static boolean matchesAny(
            PointPattern pattern,
            Map<String, List<String>> pointsByDevice,
            Function<String, Map<String, String>> labels) {
        var device = new Glob(requireNonNull(pattern.device()));
        var point = new Glob(requireNonNull(pattern.point()));
        return pointsByDevice.entrySet().stream()
                .anyMatch(one -> device.matches(one.getKey())
                        && Labels.select(pattern.wantedLabels(), labels.apply(one.getKey()))
                        && one.getValue().stream().anyMatch(point::matches));
    }

    public boolean matches(String device, String point, Function<String, Map<String, String>> labels) {
        return pointsOf(device, labels).filter(points -> points.test(point)).isPresent();
    }

    private static void check(String field, @Nullable String text, InputErrors errors) {
        if (text == null) {
            errors.add(field, "is required. Use * to match every name.");
        } else if (!PATTERN_TEXT.matcher(text).matches()) {
            errors.add(field, Problem.quote(text) + " must be 1 to 300 characters, with no control character.");
        }
    }
}
