package dev.sluice.iot.pipeline.latest;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.value.Sample;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Latest values in Prometheus's text format. Prometheus takes each for a measurement of now, so a bad one is left out, as is a polled one that is overdue. */
final class ValueMetrics {

    private static final Set<String> OWN_LABELS = Set.of("device", "point", "unit");

    private final Function<String, Map<String, String>> labelsOf;
    private final long now;
    private final StringBuilder values = new StringBuilder("# TYPE sluice_value gauge\n");
    private final StringBuilder ages = new StringBuilder("# TYPE sluice_value_age_seconds gauge\n");

    ValueMetrics(Function<String, Map<String, String>> labelsOf, long now) {
        this.labelsOf = labelsOf;
        this.now = now;
    }

    void add(VisiblePoint point, PointProfiles.Profile profile, Sample sample) {
        var labels = new TreeMap<String, String>();
        labelsOf.apply(point.deviceName())
                .forEach((name, value) -> labels.put(OWN_LABELS.contains(name) ? "label_" + name : name, value));
        labels.putAll(Map.of(
                "device", point.deviceName(), "point", point.name(), "unit", requireNonNullElse(profile.unit(), "")));
        String series = labels.entrySet().stream()
                .map(label -> label.getKey() + "=\""
                        + label.getValue().replace("\\", "\\\\").replace("\"", "\\\"") + "\"")
                .collect(Collectors.joining(",", "{", "} "));
        long age = now - sample.at();
        ages.append("sluice_value_age_seconds")
                .append(series)
                .append(BigDecimal.valueOf(age, 3))
                .append('\n');
        if (sample.exactNumber() != null && !(profile.polled() && age > profile.quietMillis())) {
            values.append("sluice_value")
                    .append(series)
                    .append(sample.exactNumber())
                    .append('\n');
        }
    }

    void writeTo(Writer out) throws IOException {
        out.append(values).append(ages);
    }
}
