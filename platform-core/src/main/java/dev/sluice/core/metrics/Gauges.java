package dev.sluice.core.metrics;

import dev.sluice.core.loop.Loop;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gauges over figures that a server holds. They are read in the background, so a scrape never waits for it. */
public final class Gauges<T> {

    private final MeterRegistry meters;
    private final Function<T, Tags> tags;
    private final Map<MultiGauge, Function<T, Number>> figures = new LinkedHashMap<>();

    public Gauges(MeterRegistry meters, Function<T, Tags> tags) {
        this.meters = meters;
        this.tags = tags;
    }

    public Gauges<T> add(String name, Function<T, Number> figure) {
        figures.put(MultiGauge.builder(name).register(meters), figure);
        return this;
    }

    public Loop refreshedFrom(String name, Duration every, Supplier<List<T>> source) {
        return Loop.every(name, every, () -> {
            List<T> rows = List.of();
            try {
                rows = source.get();
            } finally {
                // With the server away, no figure is better than an old one.
                show(rows);
            }
        });
    }

    private void show(List<T> rows) {
        figures.forEach((gauge, figure) -> gauge.register(
                rows.stream()
                        .<MultiGauge.Row<?>>map(row -> MultiGauge.Row.of(tags.apply(row), figure.apply(row)))
                        .toList(),
                true));
    }
}
