package dev.sluice.bulk.run;

import dev.sluice.bulk.dispatch.GroupFeed;
import dev.sluice.bulk.item.ItemPage;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Answers the dispatcher's demands with pages of open jobs, for many groups in one read. */
@Component
@ConditionalOnRole(Role.WORKER)
class JobReader {

    private final ItemStore items;
    private final Spreading spreading;

    JobReader(ItemStore items, Spreading spreading) {
        this.items = items;
        this.spreading = spreading;
    }

    void supply(RunningGroups running) {
        if (!running.dispatcher.takesSupplies()) {
            return;
        }
        List<GroupRun> demanding = running.where(GroupRun::isDemanding);
        try {
            Loop.forEach(demanding, run -> findMore(running, run));
        } finally {
            // A read may stop short, so those that were served longest ago come first.
            demanding.stream()
                    .filter(run -> run.nextToRead().isPresent())
                    .sorted(Comparator.comparingLong(GroupRun::suppliedAt))
                    .collect(Collectors.groupingBy(run -> ItemStore.Filter.openIn(run.group.round())))
                    .forEach((filter, runs) -> running.dispatcher.supply(read(runs, filter)));
        }
    }

    private void findMore(RunningGroups running, GroupRun run) {
        if (run.nextToRead().isPresent()) {
            return;
        }
        if (run.group.runsWhole() || !spreading.takeNext(running.lease, run)) {
            running.dispatcher.supply(Map.of(run.feed, run.supplyNoMore()));
        }
    }

    private Map<GroupFeed, GroupFeed.Supply> read(List<GroupRun> runs, ItemStore.Filter filter) {
        Map<GroupFeed, GroupFeed.Supply> supplies = new LinkedHashMap<>();
        List<ItemPage> pages = items.read(
                runs.stream()
                        .map(run -> run.nextToRead().orElseThrow().unread())
                        .toList(),
                filter);
        for (int i = 0; i < pages.size(); i++) {
            supplies.put(runs.get(i).feed, runs.get(i).supply(pages.get(i)));
        }
        return supplies;
    }
}
