package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.catalog.CachedSettings;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.Footprints;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.SettingsBudget;
import dev.sluice.iot.pipeline.ingest.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Pairs rules with the points that they match, a device at a time, and says which devices need pairing again. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class Targets implements CachedSettings {
    private static final Logger log = LoggerFactory.getLogger(Targets.class);

    private record Match(AlarmRule rule, Predicate<String> points) {}

    private final AlarmRules rules;
    private final Catalogs catalogs;
    private final Footprints footprints;
    private final Map<Shard, Set<DeviceId>> changedByShard = new ConcurrentHashMap<>();
    private final Set<DeviceId> uncounted = ConcurrentHashMap.newKeySet();
    private final Set<DeviceId> cutShort = ConcurrentHashMap.newKeySet();
    private final Map<DeviceId, Map<TenantId, Long>> counted = new ConcurrentHashMap<>();

    Targets(AlarmRules rules, Catalogs catalogs, Footprints footprints) {
        this.rules = rules;
        this.catalogs = catalogs;
        this.footprints = footprints;
        catalogs.asLoaded().onChange(this::noteChange);
        rules.asLoaded().onChange(rule -> {
            catalogs.asLoaded()
                    .devices(rule.tenant().id(), rule.points())
                    .map(KnownDevice::id)
                    .forEach(this::noteChange);
            cutShort.forEach(this::noteChange);
        });
    }

    /** The shard's devices whose points or rules have changed since the last call. */
    List<DeviceId> takeChanged(Shard shard) {
        Set<DeviceId> changed = changedByShard.computeIfAbsent(shard, any -> ConcurrentHashMap.newKeySet());
        List<DeviceId> taken = List.copyOf(changed);
        taken.forEach(changed::remove);
        return taken;
    }

    /** It also counts them in their tenants' footprints. */
    List<WatchedPoint> of(DeviceId id) {
        var targets = new ArrayList<WatchedPoint>();
        counted.compute(id, (same, before) -> {
            KnownDevice device = catalogs.asLoaded().device(id);
            Map<TenantId, Long> old = requireNonNullElse(before, Map.of());
            Map<TenantId, Long> counts = device == null ? Map.of() : pair(device, old, targets);
            Stream.concat(old.keySet().stream(), counts.keySet().stream())
                    .distinct()
                    .forEach(tenant -> footprints.add(
                            tenant,
                            Footprint.ofWatches(counts.getOrDefault(tenant, 0L) - old.getOrDefault(tenant, 0L))));
            return counts.isEmpty() ? null : counts;
        });
        return targets;
    }

    @Override
    public void catchUp() {
        rules.fresh();
        catalogs.fresh();
        count();
    }

    @Override
    public Footprint ofNewPoints(TenantId tenant, String device, Collection<String> names) {
        return Footprint.ofWatches(matches(tenant, device, catalogs.asLoaded().labelsFor(tenant)).stream()
                .mapToLong(match -> names.stream().filter(match.points()).count())
                .sum());
    }

    @Bean
    Loop watchCounting() {
        return Loop.every("watch-counts", Duration.ofSeconds(5), this::count);
    }

    private synchronized void count() {
        for (DeviceId id : List.copyOf(uncounted)) {
            uncounted.remove(id);
            of(id);
        }
    }

    private void noteChange(DeviceId id) {
        uncounted.add(id);
        Optional.ofNullable(changedByShard.get(Shard.of(id))).ifPresent(changed -> changed.add(id));
    }

    /** A tenant's own changes are refused at the limit, but a device that is shared with it can still take it past. */
    private Map<TenantId, Long> pair(KnownDevice device, Map<TenantId, Long> before, List<WatchedPoint> into) {
        var counts = new HashMap<TenantId, Long>();
        boolean cut = false;
        for (TenantId viewer : device.viewers()) {
            long held = before.getOrDefault(viewer, 0L);
            long room = held
                    + Math.max(
                            0,
                            SettingsBudget.MOST_WATCHES - footprints.of(viewer).watches());
            List<WatchedPoint> pairs =
                    matches(viewer, device.nameFor(viewer), name -> device.labelsFor(viewer)).stream()
                            .flatMap(match -> device.pointsFor(viewer, match.points())
                                    .map(point -> new WatchedPoint(match.rule(), point)))
                            .limit(room + 1)
                            .toList();
            cut |= pairs.size() > room;
            List<WatchedPoint> kept = pairs.subList(0, (int) Math.min(pairs.size(), room));
            into.addAll(kept);
            if (!kept.isEmpty()) {
                counts.put(viewer, (long) kept.size());
            }
        }
        if (!cut) {
            cutShort.remove(device.id());
        } else if (cutShort.add(device.id())) {
            log.error(
                    "A tenant's rules would watch more than {} points, so its newest are not fully checked on {}:{}",
                    SettingsBudget.MOST_WATCHES,
                    device.owner().name(),
                    device.name());
        }
        return counts;
    }

    /** Oldest rule first. */
    private List<Match> matches(TenantId viewer, String device, Function<String, Map<String, String>> labels) {
        var matches = new ArrayList<Match>();
        for (AlarmRule rule : rules.asLoaded().of(viewer)) {
            rule.points().pointsOf(device, labels).ifPresent(points -> matches.add(new Match(rule, points)));
        }
        matches.sort(Comparator.comparingLong(match -> match.rule().id()));
        return matches;
    }
}
