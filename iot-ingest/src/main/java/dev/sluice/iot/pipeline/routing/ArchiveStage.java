package dev.sluice.iot.pipeline.routing;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ShardProgress;
import dev.sluice.iot.pipeline.ingest.ValueStore;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.subscription.durable.Checkpoints;
import dev.sluice.iot.subscription.durable.StreamWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/**
 * The archive stage. It follows the router, and is done with an entry only when each durable subscription that covers it has it
 * in PostgreSQL. Where Redis has lost the router's append, it appends again.
 */
@Component
@ConditionalOnRole(Role.PIPELINE)
@Order(3)
class ArchiveStage implements ValueStore {

    private final IngestStreams ingest;
    private final ShardProgress progress;
    private final Subscriptions subscriptions;
    private final Catalogs catalogs;
    private final StreamWriter writer;
    private final Checkpoints checkpoints;

    ArchiveStage(
            IngestStreams ingest,
            ShardProgress progress,
            Subscriptions subscriptions,
            Catalogs catalogs,
            StreamWriter writer,
            Checkpoints checkpoints) {
        this.ingest = ingest;
        this.progress = progress;
        this.subscriptions = subscriptions;
        this.catalogs = catalogs;
        this.writer = writer;
        this.checkpoints = checkpoints;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        return pass -> archive(
                pass.with(pass.entries().stream()
                        .filter(entry -> !entry.archived())
                        .toList()),
                shard,
                lease);
    }

    private void archive(Pass pass, Shard shard, Lease lease) {
        SubscriptionIndex index = subscriptions.fresh();
        List<TenantPass> tenants = TenantPass.of(pass, catalogs.current()).stream()
                .filter(values -> !index.durable(values.tenant()).isEmpty())
                .toList();
        if (tenants.isEmpty()) {
            return;
        }
        ingest.awaitRouted(shard, pass);
        var some = new ArrayList<Selection>();
        for (TenantPass values : tenants) {
            values.selections(index.durable(values.tenant())).forEach(selection -> {
                some.add(selection);
                if (some.size() == Checkpoints.MOST_IN_A_COMMIT) {
                    save(some, pass, shard, lease);
                }
            });
        }
        save(some, pass, shard, lease);
    }

    /** It empties the list. */
    private void save(List<Selection> selections, Pass pass, Shard shard, Lease lease) {
        Map<SubscriptionId, Set<String>> missing =
                checkpoints.save(sourcesOf(selections), shard.sourceAt(pass.settledBefore()));
        List<Selection> owed = owedOf(selections, missing, shard);
        if (!owed.isEmpty()) {
            appendAgain(owed, shard, lease);
        }
        selections.clear();
    }

    private List<Selection> owedOf(List<Selection> selections, Map<SubscriptionId, Set<String>> missing, Shard shard) {
        Set<String> missedByAny = missing.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        if (missedByAny.isEmpty()) {
            return List.of();
        }
        Set<String> unfinished = progress.unfinished(shard, missedByAny);
        return selections.stream()
                .map(selection -> {
                    Subscription subscription = selection.subscription();
                    Set<String> missed = missing.getOrDefault(subscription.id(), Set.of());
                    return selection.only(entry -> missed.contains(entry.source())
                            && unfinished.contains(entry.source())
                            && entry.arrivedAt() > subscription.changedAt());
                })
                .filter(owed -> !owed.parts().isEmpty())
                .toList();
    }

    private void appendAgain(List<Selection> owed, Shard shard, Lease lease) {
        writer.appendAll(
                owed.stream()
                        .map(selection ->
                                new StreamWriter.Append(selection.subscription().id(), selection.entries()))
                        .iterator(),
                shard,
                lease);
        if (!checkpoints.save(sourcesOf(owed), "").values().stream().allMatch(Set::isEmpty)) {
            throw Checkpoints.lostMeanwhile();
        }
    }

    private static Map<SubscriptionId, List<String>> sourcesOf(List<Selection> selections) {
        return selections.stream()
                .collect(Collectors.toMap(selection -> selection.subscription().id(), Selection::sources));
    }
}
