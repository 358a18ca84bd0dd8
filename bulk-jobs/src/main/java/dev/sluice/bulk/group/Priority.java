package dev.sluice.bulk.group;

import java.util.stream.Stream;

/** How a tenant's groups share its turns. It takes nothing from other tenants. */
public enum Priority {
    LOW(1),
    NORMAL(4),
    HIGH(16);

    private final int weight;

    Priority(int weight) {
        this.weight = weight;
    }

    /** Also how the priority is stored. */
    public int weight() {
        return weight;
    }

    public static Priority ofWeight(int weight) {
        return Stream.of(values())
                .filter(priority -> priority.weight == weight)
                .findAny()
                .orElse(NORMAL);
    }
}
