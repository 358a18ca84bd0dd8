package dev.sluice.core.budget;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.wire.WireNames;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The node's memory for each use, in estimated bytes. */
@Component
public class MemoryBudget {
    private final Map<MemoryUse, Allowance> allowances = new EnumMap<>(MemoryUse.class);

    MemoryBudget(MeterRegistry meters) {
        for (MemoryUse use : MemoryUse.values()) {
            Allowance allowance = use.allowance(Runtime.getRuntime().maxMemory());
            allowances.put(use, allowance);
            Tags tags = Tags.of("use", WireNames.of(use));
            meters.gauge("sluice.memory.used.bytes", tags, allowance, Allowance::total);
            meters.gauge("sluice.memory.budget.bytes", tags, allowance, Allowance::perNode);
        }
    }

    public Allowance of(MemoryUse use) {
        return requireNonNull(allowances.get(use));
    }

    /** What a text takes beyond its headers. The JVM keeps Latin-1 at a byte for each character. */
    public static int bytesOf(@Nullable Object value) {
        if (!(value instanceof String text)) {
            return 0;
        }
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xFF) {
                return 2 * text.length();
            }
        }
        return text.length();
    }
}
