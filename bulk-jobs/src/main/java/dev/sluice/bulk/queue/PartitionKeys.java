package dev.sluice.bulk.queue;

import dev.sluice.core.redis.KeyPrefix;

/** The braces keep all of a partition's keys in one Cluster slot. */
record PartitionKeys(KeyPrefix stage, int partition) {

    String ready(String resourceKey) {
        return stage.key("queue", tag(), KeyPrefix.escape(resourceKey));
    }

    String delayed(int feed) {
        return stage.key("delayed", tag(), feed);
    }

    String state() {
        return own("state");
    }

    String registry() {
        return own("queues");
    }

    String workers() {
        return own("workers");
    }

    String commands() {
        return own("commands");
    }

    String samples() {
        return own("samples");
    }

    private String own(String name) {
        return stage.key("partition", tag(), name);
    }

    private String tag() {
        return "{partition_" + partition + "}";
    }
}
