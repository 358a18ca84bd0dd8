package dev.sluice.core.lease;

import java.util.Map;

/** Divides keys evenly. The odd ones go to the nodes that already hold most, so that few leases move. */
final class Quota {
    private Quota() {}

    static int of(String node, Map<String, Integer> heldByNode, int keys) {
        int rank = heldByNode.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList()
                .indexOf(node);
        if (rank < 0) {
            return 0;
        }
        return keys / heldByNode.size() + (rank < keys % heldByNode.size() ? 1 : 0);
    }
}
