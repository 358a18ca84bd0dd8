package dev.sluice.system.bulk;

import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An api node and two nodes that are both worker and coordinator. */
final class Cluster implements AutoCloseable {

    static final int WORKERS = 8;

    final Servers servers = Servers.start();
    final SluiceNode api = SluiceNode.serving(servers).roles("api").start();
    final List<SluiceNode> workers = Stream.generate(
                    () -> SluiceNode.serving(servers).roles("worker,coordinator"))
            .limit(2)
            .toList();

    /** Restarts what a fault has ended, and waits until each worker owns two of four partitions. */
    void mend(boolean first) {
        workers.stream()
                .filter(worker -> first || !worker.process().isAlive())
                .map(SluiceNode::launch)
                .toList()
                .forEach(SluiceNode::awaitReady);
        api.admin()
                .put("/admin/partitioning", Map.of("count", 4, "minWorkers", WORKERS, "maxWorkers", WORKERS))
                .ok();
        Bulk.eventually(() -> workers.stream()
                .allMatch(worker -> partitions().stream()
                                .filter(partition ->
                                        isNamed(worker, partition.get("owner").asString(""))
                                                && partition.get("workers").asInt() == WORKERS)
                                .count()
                        == 2));
    }

    List<JsonNode> partitions() {
        return api.admin().get("/admin/partitions").items();
    }

    JsonNode partitionOf(Group group) {
        return partitions().get(group.count("partition"));
    }

    SluiceNode ownerOf(Group group) {
        return named(partitionOf(group).get("owner").asString()).orElseThrow();
    }

    Optional<SluiceNode> leader() {
        return servers.jdbc()
                .sql("SELECT owner FROM leases WHERE kind = 'coordinator'")
                .query(String.class)
                .optional()
                .flatMap(this::named);
    }

    private Optional<SluiceNode> named(String node) {
        return workers.stream().filter(worker -> isNamed(worker, node)).findAny();
    }

    private static boolean isNamed(SluiceNode worker, String node) {
        return node.matches(".*-" + worker.process().pid() + "-\\w+");
    }

    @Override
    public void close() {
        workers.forEach(SluiceNode::close);
        api.close();
        servers.close();
    }
}
