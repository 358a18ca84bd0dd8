package dev.sluice.iot.pipeline.routing;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.subscription.durable.Checkpoints;
import dev.sluice.iot.subscription.durable.SharedSaves;
import dev.sluice.iot.subscription.durable.StreamWriter;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.PipelineStage;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ShardProgress;
import dev.sluice.iot.pipeline.ingest.StageProcessor;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionIndex;
import dev.sluice.iot.subscription.Subscriptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/**
 * The archive stage. It follows the router, and finishes an entry only when each durable subscription that covers it has it
 * in PostgreSQL. Where Redis has lost the router's append, it appends again.
 */
@Component
@ConditionalOnRole(Role.PIPELINE)
class ArchiveStage implements StageProcessor {

    /** Bounds what the heap holds from one pass to the next. */
    private static final int SOURCES_WORTH_SAVING = 10_000;

    private final IngestStreams ingest;
    private final ShardProgress progress;
    private final Subscriptions subscriptions;
    private final Catalogs catalogs;
    private final StreamWriter writer;
    private final SharedSaves saves;

    ArchiveStage(
            IngestStreams ingest,
            ShardProgress progress,
            Subscriptions subscriptions,
            Catalogs catalogs,
            StreamWriter writer,
            SharedSaves saves) {
        this.ingest = ingest;
        this.progress = progress;
        this.subscriptions = subscriptions;
        this.catalogs = catalogs;
        this.writer = writer;
        this.saves = saves;
    }

    @Override
    public PipelineStage stage() {
        return PipelineStage.ARCHIVE;
    }

    @Override
    public Consumer<Pass> open(Shard shard, Lease lease) {
        return new ShardArchiver(shard, lease)::accept;
    }

    private void saveAppended(SubscriptionId id, List<String> sources, String settledBefore) {
        if (!saves.save(id, sources, settledBefore).isEmpty()) {
            throw Checkpoints.lostMeanwhile();
        }
    }

    private final class ShardArchiver {
        private final Shard shard;
        private final Lease lease;

        /** Sources that the router has appended, and that one later save will cover. */
        private final Map<SubscriptionId, List<String>> putOff = new HashMap<>();

        ShardArchiver(Shard shard, Lease lease) {
            this.shard = shard;
            this.lease = lease;
        }

        void accept(Pass pass) {
            if (pass.resumed()) {
                putOff.clear();
            }
            if (!pass.entries().isEmpty()) {
                forEachSelection(pass, selection -> archiveOrPutOff(selection, pass));
            }
            if (!pass.continued()
                    || putOff.values().stream().mapToInt(List::size).sum() >= SOURCES_WORTH_SAVING) {
                putOff.forEach((id, sources) -> saveAppended(id, sources, shard.sourceAt(pass.settledBefore())));
                putOff.clear();
            }
        }

        private void archiveOrPutOff(Selection selection, Pass pass) {
            SubscriptionId id = selection.subscription().id();
            boolean savedLater = pass.continued() || putOff.containsKey(id);
            if (savedLater && writer.hasAppended(id, selection.sources())) {
                putOff.computeIfAbsent(id, any -> new ArrayList<>()).addAll(selection.sources());
            } else {
                archive(selection, shard.sourceAt(pass.settledBefore()));
            }
        }

        /** Waits for the router first. */
        private void forEachSelection(Pass pass, Consumer<Selection> action) {
            ingest.awaitRouted(shard, pass);
            SubscriptionIndex index =
                    pass.resumed() || pass.announcesNewSettings() ? subscriptions.fresh() : subscriptions.current();
            for (TenantPass values : TenantPass.of(pass, catalogs.current())) {
                values.selections(index.durable(values.tenant())).forEach(action);
            }
        }

        private void archive(Selection selection, String settledBefore) {
            Subscription subscription = selection.subscription();
            Set<String> missing = saves.save(subscription.id(), selection.sources(), settledBefore);
            if (missing.isEmpty()) {
                return;
            }
            Set<String> unfinished = progress.unfinished(shard, missing);
            Selection owed = selection.only(
                    entry -> unfinished.contains(entry.source()) && entry.arrivedAt() > subscription.changedAt());
            if (owed.parts().isEmpty()) {
                return;
            }
            writer.append(subscription.id(), owed.values(), shard, lease);
            saveAppended(subscription.id(), owed.sources(), "");
        }
    }
}
