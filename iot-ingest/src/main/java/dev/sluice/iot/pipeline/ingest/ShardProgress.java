package dev.sluice.iot.pipeline.ingest;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.lease.FencedLeases;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** PostgreSQL's record of how far each shard is finished. It goes back in time together with the stages' work. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class ShardProgress {

    record Stored(long life, long finishedBefore) {}

    private final JdbcClient jdbc;
    private final Journal journal;
    private final FencedLeases leases;

    ShardProgress(JdbcClient jdbc, Journal journal, FencedLeases leases) {
        this.jdbc = jdbc;
        this.journal = journal;
        this.leases = leases;
    }

    /** Those of these sources that are not known to be finished. A Redis that has gone back offers finished ones again. */
    public Set<String> unfinished(Shard shard, Set<String> sources) {
        long finishedBefore = read(shard).finishedBefore();
        Map<Boolean, List<String>> byAge =
                sources.stream().collect(Collectors.partitioningBy(source -> Shard.timeOf(source) < finishedBefore));
        Set<String> unfinished = new HashSet<>(byAge.get(false));
        journal.read(requireNonNull(byAge.get(true))).forEach(row -> unfinished.add(row.source()));
        return unfinished;
    }

    Stored read(Shard shard) {
        return jdbc.sql("SELECT first_id, finished_before FROM database_life, ingest_progress WHERE shard = ?")
                .param(shard.index())
                .query((row, n) -> new Stored(row.getLong(1), row.getLong(2)))
                .single();
    }

    /** False, and nothing changes, if PostgreSQL has begun a new life under this lease and so may lack the stages' work. */
    @Transactional
    boolean finish(OwnedShard owned, List<String> sources, long before) {
        leases.fence(owned.lease());
        int moved = jdbc.sql(
                        "UPDATE ingest_progress SET finished_before = greatest(finished_before, ?) FROM database_life WHERE shard = ? AND first_id <= ?")
                .params(before, owned.shard().index(), owned.lease().epoch())
                .update();
        if (moved == 1 && !sources.isEmpty()) {
            journal.delete(sources);
        }
        return moved == 1;
    }
}
