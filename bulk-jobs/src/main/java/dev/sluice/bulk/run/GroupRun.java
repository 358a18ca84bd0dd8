package dev.sluice.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.dispatch.GroupFeed;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.Waiting;
import dev.sluice.bulk.group.WaitingReason;
import dev.sluice.bulk.item.ItemPage;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.slice.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A group on one partition: the slices that the partition holds, and the feed that their jobs go to. */
final class GroupRun {

    final Admission.Candidate candidate;
    final TaskGroup group;
    final Action action;
    final GroupFeed feed;
    final List<HeldSlice> slices = new ArrayList<>();
    final long startedAt = SteadyClock.SYSTEM.millis();

    /** A small group gets its Spring Batch step only if it runs for a while. */
    boolean hasSteps;

    private GroupFeed.@Nullable Demand demand;
    private @Nullable Waiting notedReason;
    private boolean reasonNoted = true;
    private int scan;
    private int itemsTaken;
    private int total;
    private long suppliedAt;

    GroupRun(Admission.Candidate candidate, TaskGroup group, Action action, GroupFeed feed) {
        this.candidate = candidate;
        this.group = group;
        this.action = action;
        this.feed = feed;
        this.total = group.total();
    }

    void hold(HeldSlice slice) {
        slices.add(slice);
        itemsTaken += slice.size();
        reasonNoted = notedReason == null;
    }

    /** True once for each append that it hears of. */
    boolean hasGrownTo(int now) {
        boolean grown = now > total;
        total = now;
        return grown;
    }

    int itemsTaken() {
        return itemsTaken;
    }

    long suppliedAt() {
        return suppliedAt;
    }

    List<Slice.Id> sliceIds() {
        return slices.stream().map(slice -> slice.id).toList();
    }

    /** Whether the dispatcher waits for jobs. */
    boolean isDemanding() {
        feed.status().takeDemand().ifPresent(this::noteDemand);
        return demand != null && feed.status().takesJobs();
    }

    Optional<HeldSlice> nextToRead() {
        return slices.stream().filter(HeldSlice::hasUnread).findFirst();
    }

    /** Answers the demand with the page that was read from {@link #nextToRead}. */
    GroupFeed.Supply supply(ItemPage page) {
        List<Job> jobs = page.chunks().stream()
                .flatMap(chunk ->
                        chunk
                                .openJobs(group.batchSize(), group.orderBy(), page.outcomes(), group.round() == 1)
                                .stream())
                .toList();
        nextToRead().orElseThrow().noteRead(page, jobs);
        return answer(jobs, group.runsWhole() && nextToRead().isEmpty());
    }

    GroupFeed.Supply supplyNoMore() {
        return answer(List.of(), true);
    }

    /** Whether it can do without its slot for admission. */
    boolean isIdle() {
        return !feed.status().isWanted() || feed.status().waitingReason() == WaitingReason.RETRYING;
    }

    /** Whether the rows of all its slices give this reason. */
    boolean hasNoted(@Nullable Waiting reason) {
        return reasonNoted && Objects.equals(reason, notedReason);
    }

    void noted(@Nullable Waiting reason) {
        notedReason = reason;
        reasonNoted = true;
    }

    private void noteDemand(GroupFeed.Demand next) {
        demand = next;
        if (next.scan() != scan) {
            scan = next.scan();
            slices.forEach(HeldSlice::rewind);
        }
    }

    private GroupFeed.Supply answer(List<Job> jobs, boolean last) {
        GroupFeed.Supply supply = new GroupFeed.Supply(requireNonNull(demand), jobs, last);
        demand = null;
        suppliedAt = SteadyClock.SYSTEM.nanos();
        return supply;
    }
}
