package dev.sluice.bulk.partition;

import java.util.UUID;

public record Partitioning(int count, int minWorkers, int maxWorkers) {

    public int partitionOf(UUID taskGroupId) {
        return Math.floorMod(taskGroupId.hashCode(), count);
    }

    public int clamp(int workers) {
        return Math.max(minWorkers, Math.min(maxWorkers, workers));
    }
}
