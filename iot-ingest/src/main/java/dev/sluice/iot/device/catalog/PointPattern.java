package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireFormat;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Selects points by name, where {@code *} matches any text, and by their devices' labels. With labels, names may be left out. */
public record PointPattern(
        @Nullable String device,
        @Nullable String point,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        Map<String, String> labels) {

    @JsonCreator
    public PointPattern {
        labels = labels == null || labels.isEmpty() ? null : new TreeMap<>(labels);
        device = labels == null ? device : requireNonNullElse(device, "*");
        point = labels == null ? point : requireNonNullElse(point, "*");
    }

    public PointPattern(@Nullable String device, @Nullable String point) {
        this(device, point, null);
    }

    /** From the parameter {@code points}, which may be repeated. Spring's own binding would split a name at its commas. */
    public static List<PointPattern> inQuery(HttpServletRequest request) {
        return Stream.of(requireNonNullElse(request.getParameterValues("points"), new String[0]))
                .flatMap(text -> parse(text).stream())
                .toList();
    }

    /** No device's name holds a slash or starts with a bracket. */
    private static List<PointPattern> parse(String text) {
        String advice =
                Problem.quote(text) + " is neither device/point, as in meter-*/energy, nor a JSON array of patterns.";
        if (text.startsWith("[")) {
            try {
                return Arrays.asList(WireFormat.mapper().readValue(text, PointPattern[].class));
            } catch (JacksonException e) {
                throw Problem.invalid("points", advice);
            }
        }
        String[] parts = text.split("/", 2);
        if (parts.length < 2) {
            throw Problem.invalid("points", advice);
        }
        return List.of(new PointPattern(parts[0], parts[1]));
    }

    public Map<String, String> wantedLabels() {
        return requireNonNullElse(labels, Map.of());
    }

    /** As messages show it. */
    public String text() {
        return device + " / " + point + (labels == null ? "" : " with " + labels);
    }
}
