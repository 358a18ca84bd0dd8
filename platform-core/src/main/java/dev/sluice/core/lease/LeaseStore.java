package dev.sluice.core.lease;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where nodes and their leases are recorded: PostgreSQL, or for an edge the centre in front of it. */
public interface LeaseStore {
    record Row(String key, @Nullable String owner, long epoch) {}

    /** {@code candidates} are the nodes that offer to do this kind of work. */
    record Holdings(List<Row> rows, List<String> candidates) {}

    void join(String node, Set<String> kinds);

    /** The lowest epoch of the database's present life, or empty if the node was given up for dead. */
    Optional<Long> renew(String node, Set<String> kinds);

    /** Returns whether there were any. */
    boolean removeDeadNodes();

    void leave(String node);

    Holdings holdings(String kind);

    /** Takes those of {@code keys} that have no owner. */
    List<Row> take(String kind, String node, List<String> keys);

    void free(String kind, String key, long epoch);

    /** Removes a key that has no owner. */
    void forget(String kind, String key);
}
