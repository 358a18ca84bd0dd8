package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.subscription.durable.RedisQuota;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes parsed pushes into the pipeline: it checks them, holds them to their tenants' quotas and makes their points. */
@Component
@ConditionalOnRole(Role.API)
class Pushes {

    static final long MAX_BYTES = 32L << 20;

    private final Catalogs catalogs;
    private final PushedPoints points;
    private final IngestStreams ingest;
    private final ValueSettings settings;
    private final Subscriptions subscriptions;
    private final ValueRate rate;
    private final RedisQuota redisQuota;
    private final PushClock clock = new PushClock(InstallationTime::millis);

    Pushes(
            Catalogs catalogs,
            PushedPoints points,
            IngestStreams ingest,
            ValueSettings settings,
            Subscriptions subscriptions,
            ValueRate rate,
            RedisQuota redisQuota) {
        this.catalogs = catalogs;
        this.points = points;
        this.ingest = ingest;
        this.settings = settings;
        this.subscriptions = subscriptions;
        this.rate = rate;
        this.redisQuota = redisQuota;
    }

    Push begin() {
        long now = InstallationTime.millis();
        return new Push(settings.earliestAt(now), settings.latestAt(now));
    }

    /** Stores nothing unless all of it is good. {@code errors} holds the parser's. */
    void storeWhole(TenantId tenant, Push push, InputErrors errors) {
        Map<String, Set<String>> newPoints = check(tenant, push, errors::add);
        errors.throwIfAny();
        PushLoad load = admit(tenant, push);
        points.create(tenant, newPoints);
        append(tenant, push, load, !newPoints.isEmpty());
    }

    /** Stores the values that have no fault, and returns their number. It makes the devices that they name. */
    int storeGood(Caller caller, Push push, Faults faults) {
        TenantId tenant = caller.tenant().id();
        PushLoad load = admit(tenant, push);
        List<String> newDevices = push.devices().stream()
                .map(device -> device.name)
                .filter(name -> catalogs.current().device(tenant, name) == null
                        && Names.fault(name).isEmpty())
                .toList();
        unlessOverALimit(() -> points.createDevices(caller, newDevices), faults);
        Map<String, Set<String>> newPoints = check(tenant, push, faults);
        boolean created = unlessOverALimit(() -> points.create(tenant, newPoints), faults);
        return append(tenant, push, load, created && !newPoints.isEmpty());
    }

    /** Waiting mends no such refusal, so the other values go on. */
    private static boolean unlessOverALimit(Runnable creation, Faults faults) {
        try {
            creation.run();
            return true;
        } catch (Problem refusal) {
            if (refusal.retryAfter().isPresent()) {
                throw refusal;
            }
            faults.add(0, null, refusal.detail());
            return false;
        }
    }

    /** Returns the points to create, by device. */
    private Map<String, Set<String>> check(TenantId tenant, Push push, Faults faults) {
        Catalog cached = catalogs.current();
        List<Push.OfDevice> devices = push.devices();
        Catalog catalog = devices.stream().allMatch(values -> cached.device(tenant, values.name) != null)
                ? cached
                : catalogs.fresh();
        var check = new PushCheck(faults, settings.maxPushedPoints());
        devices.forEach(values -> check.check(tenant, catalog.device(tenant, values.name), values));
        return check.newPoints();
    }

    private PushLoad admit(TenantId tenant, Push push) {
        var load = new PushLoad(
                subscriptions.current().durable(tenant), catalogs.asLoaded().labelsFor(tenant));
        redisQuota.admit(tenant);
        rate.admit(tenant, load.copies(push));
        return load;
    }

    private int append(TenantId tenant, Push push, PushLoad load, boolean hasNewPoints) {
        Catalog catalog = hasNewPoints ? catalogs.fresh() : catalogs.current();
        var batches = new ArrayList<ValueBatch>();
        for (Push.OfDevice values : push.devices()) {
            ReadingColumns all = values.readings;
            ReadingColumns good = all.where(i -> all.point(i) > 0 || (hasNewPoints && all.point(i) == Push.UNKNOWN));
            if (!good.isEmpty()) {
                batches.add(batchOf(catalog.device(tenant, values.name), good));
            }
        }
        ingest.append(tenant, load.slices(batches));
        return batches.stream().mapToInt(batch -> batch.readings().size()).sum();
    }

    private ValueBatch batchOf(@Nullable KnownDevice device, ReadingColumns readings) {
        if (device == null) {
            throw changedMeanwhile();
        }
        long now = InstallationTime.millis();
        for (int i = 0; i < readings.size(); i++) {
            if (readings.point(i) == Push.UNKNOWN) {
                readings.setPoint(
                        i,
                        Optional.ofNullable(device.points().get(readings.name(i)))
                                .orElseThrow(Pushes::changedMeanwhile)
                                .value());
            }
            if (readings.samples().at(i) == Push.UNTIMED) {
                readings.samples().setAt(i, clock.stamp(new PointId(readings.point(i)), now));
            }
        }
        return new ValueBatch(device.owner().id(), device.owner().name(), device.id(), device.name(), readings);
    }

    private static Problem changedMeanwhile() {
        return Problem.conflict(
                "A device or its point list changed during this push, and nothing was stored. Send it again.");
    }
}
