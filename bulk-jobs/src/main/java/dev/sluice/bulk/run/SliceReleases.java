package dev.sluice.bulk.run;

import dev.sluice.bulk.lifecycle.FencedTransactions;
import dev.sluice.bulk.lifecycle.SliceEnds;
import dev.sluice.bulk.slice.Slice;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Frees the slices that a partition no longer runs. */
@Component
@ConditionalOnRole(Role.WORKER)
class SliceReleases {

    private final FencedTransactions fenced;
    private final SliceEnds ends;

    SliceReleases(FencedTransactions fenced, SliceEnds ends) {
        this.fenced = fenced;
        this.ends = ends;
    }

    /** Returns whether any group has left the partition. */
    boolean releaseClosed(RunningGroups running) {
        // Only a few at a time, since each may cost many statements and the partition's commits wait.
        List<GroupRun> closed = running.all().stream()
                .filter(run -> run.feed.status().isClosed())
                .limit(8)
                .toList();
        List<Slice.Id> held = RunningGroups.sliceIdsOf(closed);
        if (!held.isEmpty()) {
            fenced.run(running.lease, () -> ends.stop(running.partition, held));
        }
        closed.forEach(running::remove);
        return !closed.isEmpty();
    }

    /** The database can name others after a crash, a commit whose reply was lost, or a failover to a lagging replica. */
    void releaseUnknown(RunningGroups running) {
        fenced.run(
                running.lease,
                () -> ends.recover(running.partition, Set.copyOf(RunningGroups.sliceIdsOf(running.all()))));
    }
}
