package dev.sluice.iot.device;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One row of a point list. A value is {@code raw * scale + offset}; deadband, min and max apply to that value.
 *
 * @param settings the driver's own columns, such as a register's address
 */
public record PointDefinition(
        String name,
        @Nullable String unit,
        @Nullable BigDecimal scale,
        @Nullable BigDecimal offset,
        @Nullable BigDecimal deadband,
        boolean writable,
        @Nullable BigDecimal min,
        @Nullable BigDecimal max,
        Map<String, Object> settings,
        PointTraits traits) {

    /** The setting that a calculated point has in place of an address. No driver is given such a point. */
    public static final String EXPRESSION = "expression";

    /** In a template, it starts the name of a setting that holds a column's cell with parameters still in it. */
    public static final String UNFILLED = "$";

    /** A poller's copy from an older release has no traits. */
    @JsonCreator
    public PointDefinition {
        traits = requireNonNullElse(traits, PointTraits.NONE);
    }

    public PointDefinition(
            String name,
            @Nullable String unit,
            @Nullable BigDecimal scale,
            @Nullable BigDecimal offset,
            @Nullable BigDecimal deadband,
            boolean writable,
            @Nullable BigDecimal min,
            @Nullable BigDecimal max,
            Map<String, Object> settings) {
        this(name, unit, scale, offset, deadband, writable, min, max, settings, PointTraits.NONE);
    }

    public PointDefinition with(Map<String, Object> others) {
        return new PointDefinition(name, unit, scale, offset, deadband, writable, min, max, others, traits);
    }

    public Optional<String> expression() {
        return Optional.ofNullable(settings.get(EXPRESSION)).map(Object::toString);
    }

    public PointDefinition with(PointTraits others) {
        return new PointDefinition(name, unit, scale, offset, deadband, writable, min, max, settings, others);
    }

    /** The row as the API shows it and as an import takes it, without its empty cells. */
    public Map<String, Object> columns() {
        var columns = new LinkedHashMap<String, Object>();
        BiConsumer<String, @Nullable Object> put = (column, value) -> {
            if (value != null) {
                columns.put(column, value);
            }
        };
        put.accept("name", name);
        columns.putAll(new TreeMap<>(settings));
        put.accept("unit", unit);
        put.accept("scale", scale);
        put.accept("offset", offset);
        put.accept("deadband", deadband);
        put.accept("writable", writable);
        put.accept("min", min);
        put.accept("max", max);
        traits.forEachColumn(put);
        settings.keySet().stream()
                .filter(key -> key.startsWith(UNFILLED))
                .forEach(key -> put.accept(key.substring(1), columns.remove(key)));
        return columns;
    }
}
