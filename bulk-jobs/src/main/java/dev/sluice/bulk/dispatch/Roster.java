package dev.sluice.bulk.dispatch;

import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.limit.Permits;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The lanes that a consumer serves, and the bays of their resources. Only the consumer's thread uses it. */
final class Roster {

    final FairOrder<Lane> order = new FairOrder<>();
    final ItemMemory memory;

    private final Set<Lane> lanes = new LinkedHashSet<>();
    private final Map<String, Bay> bays = new HashMap<>();
    private final Permits permits;
    private final int partition;
    private final Runnable wake;

    Roster(Permits permits, int partition, Runnable wake, ItemMemory memory) {
        this.memory = memory;
        this.permits = permits;
        this.partition = partition;
        this.wake = wake;
    }

    Collection<Lane> lanes() {
        return lanes;
    }

    Collection<Bay> bays() {
        return bays.values();
    }

    Bay bayOf(Lane lane) {
        return bays.computeIfAbsent(lane.span.resourceKey(), key -> new Bay(key, permits.open(key, partition, wake)));
    }

    void add(Lane lane) {
        lanes.add(lane);
        order.add(lane);
        bayOf(lane).lanes.add(lane);
    }

    void close(Lane lane) {
        lanes.remove(lane);
        order.remove(lane);
        bayOf(lane).lanes.remove(lane);
        lane.close();
    }

    Call hold(Lane lane, Job job, boolean probe) {
        Bay bay = bayOf(lane);
        memory.hold(lane, job);
        lane.claimed(job);
        return new Call(bay, lane, job, probe);
    }

    void release(Call call, @Nullable Job again) {
        memory.release(call.lane, call.job);
        call.lane.release(call.job, again);
    }

    void dropBays(Predicate<Bay> which) {
        for (Bay bay : bays.values().stream().filter(which).toList()) {
            bays.remove(bay.resourceKey);
            permits.close(bay.gate);
        }
    }
}
