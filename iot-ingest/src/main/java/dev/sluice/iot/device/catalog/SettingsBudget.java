package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.QuotaSettings;
import dev.sluice.core.quota.Quotas;
import dev.sluice.core.quota.TenantQuota;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceStore;
import java.util.Collection;
import java.util.List;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Refuses settings that nodes couldn't hold. Only growth is refused, so a tenant past a limit keeps what it has. */
@Component
@ConditionalOnRole(Role.API)
public class SettingsBudget implements TenantQuota {
    public static final int MOST_WATCHES = 200_000;

    /** 100,000 points for each 256 MB. */
    private static final long POINTS_BY_DEFAULT =
            Math.max(1, Math.round((double) Runtime.getRuntime().maxMemory() / (256 << 20))) * 100_000;

    private final List<CachedSettings> caches;
    private final Footprints footprints;
    private final Catalogs catalogs;
    private final DeviceStore devices;
    private final Quotas quotas;
    private final Allowance memory;
    private final long defaultPoints;

    SettingsBudget(
            List<CachedSettings> caches,
            Footprints footprints,
            Catalogs catalogs,
            DeviceStore devices,
            Quotas quotas,
            QuotaSettings defaults,
            MemoryBudget budget) {
        this.caches = caches;
        this.footprints = footprints;
        this.catalogs = catalogs;
        this.devices = devices;
        this.quotas = quotas;
        this.memory = budget.of(MemoryUse.SETTINGS);
        this.defaultPoints = requireNonNullElse(defaults.points(), POINTS_BY_DEFAULT);
    }

    /** Call it in the transaction that makes the changes. A tenant's callers take turns, and the caches are then exact. */
    public Growth open(TenantId tenant) {
        Growth growth = (Growth) TransactionSynchronizationManager.getResource(this);
        if (growth == null) {
            devices.lockDevicesOf(tenant);
            caches.forEach(CachedSettings::catchUp);
            growth = new Growth(tenant);
            TransactionSynchronizationManager.bindSynchronizedResource(this, growth);
        }
        return growth;
    }

    @Override
    public QuotaKind kind() {
        return QuotaKind.POINTS;
    }

    @Override
    public long limitOf(TenantId tenant) {
        return quotas.limit(tenant, QuotaKind.POINTS, defaultPoints);
    }

    @Override
    public long usedBy(TenantId tenant) {
        catalogs.current();
        return footprints.of(tenant).points();
    }

    /** What one transaction adds. */
    public final class Growth {
        private final TenantId tenant;
        private Footprint added = Footprint.NONE;

        private Growth(TenantId tenant) {
            this.tenant = tenant;
        }

        /** {@code names} are to be in the device's list. Those that are already cost nothing. */
        public void addPoints(String deviceName, Collection<String> names) {
            KnownDevice device = catalogs.current().device(tenant, deviceName);
            List<String> entering = names.stream()
                    .filter(name -> device == null || !device.points().containsKey(name))
                    .toList();
            Footprint own = entering.stream()
                    .filter(name -> device == null || !device.removedPoints().containsKey(name))
                    .map(Footprint::ofPoint)
                    .reduce(Footprint.NONE, Footprint::plus);
            add(caches.stream()
                    .map(cache -> cache.ofNewPoints(tenant, deviceName, entering))
                    .reduce(own, Footprint::plus));
        }

        public void add(Footprint more) {
            added = added.plus(more);
            Footprint after = footprints.of(tenant).plus(added);
            if (more.points() > 0 && after.points() > limitOf(tenant)) {
                throw Quotas.exceeded(
                        limitOf(tenant) + " points",
                        "Points that left a list count until their device is deleted. Delete devices, or ask an admin for more.");
            }
            if (more.watches() > 0 && after.watches() > MOST_WATCHES) {
                throw Problem.conflict("A tenant's rules watch at most " + MOST_WATCHES
                        + " points, counting a point once for each rule. Narrow the patterns.");
            }
            if (more.bytes() > 0 && added.bytes() > memory.room(tenant)) {
                throw memory.refusal(tenant, after.bytes());
            }
        }
    }
}
