package dev.sluice.iot.live;

import dev.sluice.iot.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The newest value seen of each point. Of two with one time, the first stays. Not thread-safe. */
final class NewestValues {

    private record Key(String device, String point) {}

    private final Map<Key, Value> values = new LinkedHashMap<>();

    /** Returns those that were newer than what it held. */
    List<Value> offer(Collection<Value> offered) {
        var newer = new ArrayList<Value>(offered.size());
        for (Value value : offered) {
            values.compute(new Key(value.device(), value.point()), (key, held) -> {
                if (held != null && !value.at().isAfter(held.at())) {
                    return held;
                }
                newer.add(value);
                return value;
            });
        }
        return newer;
    }

    void retain(Predicate<Value> wanted) {
        values.values().removeIf(wanted.negate());
    }

    List<Value> all() {
        return List.copyOf(values.values());
    }
}
