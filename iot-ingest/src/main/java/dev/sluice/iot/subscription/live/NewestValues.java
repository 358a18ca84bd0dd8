package dev.sluice.iot.subscription.live;

import dev.sluice.core.wire.TextSize;
import dev.sluice.iot.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The newest value seen of each point, and which change brought it. Of two with one time, the first stays. Not thread-safe. */
final class NewestValues {
    private static final long BYTES_FOR_A_POINT = 260;

    private record Key(String device, String point) {}

    private record Held(Value value, long change) {}

    private final Map<Key, Held> values = new LinkedHashMap<>();
    private long changes;
    private long bytes;

    /** Returns those that were newer than what it held. Together they are one change. */
    List<Value> offer(Collection<Value> offered) {
        var newer = new ArrayList<Value>(offered.size());
        for (Value value : offered) {
            values.compute(new Key(value.device(), value.point()), (key, held) -> {
                if (held != null && !value.at().isAfter(held.value().at())) {
                    return held;
                }
                newer.add(value);
                bytes += bytesOf(value) - (held == null ? 0 : bytesOf(held.value()));
                return new Held(value, changes + 1);
            });
        }
        changes += newer.isEmpty() ? 0 : 1;
        return newer;
    }

    void retain(Predicate<Value> wanted) {
        values.values().removeIf(held -> !wanted.test(held.value()));
        bytes = values.values().stream()
                .mapToLong(held -> bytesOf(held.value()))
                .sum();
    }

    List<Value> changedAfter(long change) {
        return values.values().stream()
                .filter(held -> held.change() > change)
                .map(Held::value)
                .toList();
    }

    long changes() {
        return changes;
    }

    long bytes() {
        return bytes;
    }

    static long bytesOf(Value value) {
        return BYTES_FOR_A_POINT
                + value.point().length()
                + TextSize.bytesOf(value.value())
                + TextSize.bytesOf(value.reason());
    }
}
