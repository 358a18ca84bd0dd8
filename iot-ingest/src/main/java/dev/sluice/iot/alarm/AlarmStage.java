package dev.sluice.iot.alarm;

import dev.sluice.core.lease.FencedLeases;
import dev.sluice.core.lease.Lease;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.TenantIndex;
import dev.sluice.iot.pipeline.ingest.Pass;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ValueWatcher;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** The alarms stage. Alarms and webhook events commit together with all watermarks so far, under the shard's lease. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class AlarmStage implements ValueWatcher {

    /** Devices that never stop changing must not hold up the values. */
    private static final int MOST_PAIRINGS = 3;

    private final AlarmRules rules;
    private final Catalogs catalogs;
    private final Targets targets;
    private final AlarmRecorder recorder;
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final FencedLeases leases;
    private final LateReviews reviews;

    AlarmStage(
            AlarmRules rules,
            Catalogs catalogs,
            Targets targets,
            AlarmRecorder recorder,
            JdbcClient jdbc,
            TransactionTemplate transactions,
            FencedLeases leases,
            LateReviews reviews) {
        this.reviews = reviews;
        this.rules = rules;
        this.catalogs = catalogs;
        this.targets = targets;
        this.recorder = recorder;
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.leases = leases;
    }

    @Override
    public OfShard open(Shard shard, Lease lease) {
        return new Owner(shard, lease);
    }

    private final class Owner implements OfShard {
        private final Shard shard;
        private final Lease lease;
        private final WatchTable table;
        private final Map<WatchKey, StoredWatch> unsaved = new LinkedHashMap<>();
        private ShardWatches watches = new ShardWatches(Map.of());
        private LateReviews.ShardReviews late;

        Owner(Shard shard, Lease lease) {
            this.shard = shard;
            this.lease = lease;
            this.table = new WatchTable(jdbc, shard);
            this.late = reviews.new ShardReviews(shard, watches);
        }

        @Override
        public void accept(Pass pass) {
            if (pass.resumed()) {
                // Memory may be ahead of a commit that failed, or behind one by the last owner.
                watches = new ShardWatches(table.load());
                late = reviews.new ShardReviews(shard, watches);
                unsaved.clear();
            }
            var findings = new Findings();
            followSettings(pass, findings);
            watches.evaluate(pass, findings);
            late.advance(pass.consumed(), findings);
            findings.retired.forEach(unsaved::remove);
            unsaved.putAll(findings.changed);
            if (findings.isUrgent()) {
                commit(findings);
            }
        }

        @Override
        public void save() {
            if (!unsaved.isEmpty() || late.hasUnsaved()) {
                commit(new Findings());
            }
        }

        private void commit(Findings findings) {
            transactions.executeWithoutResult(status -> {
                leases.fence(lease);
                table.delete(findings.retired);
                table.save(unsaved);
                recorder.record(findings);
                late.save();
            });
            unsaved.clear();
        }

        /** Stored watches are compared with fresh settings only, or a cache that lags would end them. */
        private void followSettings(Pass pass, Findings findings) {
            TenantIndex<AlarmRule> all =
                    pass.resumed() || pass.announcesNewSettings() ? rules.fresh() : rules.current();
            Catalog cached = catalogs.current();
            if (pass.resumed()
                    || (!all.all().isEmpty() && !pass.batches().stream().allMatch(cached::knows))) {
                catalogs.fresh();
            }
            Set<DeviceId> changed = new HashSet<>(targets.takeChanged(shard));
            if (pass.resumed()) {
                cached.ids().stream()
                        .filter(device -> Shard.of(device).equals(shard))
                        .forEach(changed::add);
            }
            pair(changed).forEach((device, wanted) -> watches.retarget(device, wanted, pass.now(), findings));
            if (pass.resumed()) {
                watches.retireUntargeted(pass.now(), findings);
            }
        }

        /** One commit may rename a point and change its rules, so a pairing counts only if neither cache moved while it was made. */
        private Map<DeviceId, List<WatchedPoint>> pair(Set<DeviceId> changed) {
            Map<DeviceId, List<WatchedPoint>> paired = new HashMap<>();
            for (int round = 0; round < MOST_PAIRINGS && !changed.isEmpty(); round++) {
                rules.fresh();
                catalogs.fresh();
                changed.addAll(targets.takeChanged(shard));
                changed.forEach(device -> paired.put(device, targets.of(device)));
                changed.clear();
                if (round + 1 < MOST_PAIRINGS) {
                    changed.addAll(targets.takeChanged(shard));
                }
            }
            return paired;
        }
    }
}
