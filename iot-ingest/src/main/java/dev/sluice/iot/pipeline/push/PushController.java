package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.subscription.durable.RedisQuota;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class PushController {

    private static final long MAX_BYTES = 32L << 20;
    private static final int MAX_RECORD_CHARS = 32 * 1024;

    record Accepted(int accepted) {}

    /** Only for OpenAPI, since the route streams its body. */
    record NewValue(
            String device,
            String point,
            @Nullable Object value,
            @Nullable Object at,
            @Nullable Quality quality,
            @Nullable String reason) {}

    private final Catalogs catalogs;
    private final PushedPoints points;
    private final IngestStreams ingest;
    private final ValueSettings settings;
    private final Subscriptions subscriptions;
    private final ValueRate rate;
    private final RedisQuota redisQuota;
    private final PushClock clock = new PushClock(InstallationTime::millis);

    PushController(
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

    @Operation(
            summary = "Push values, as NDJSON or an array of {device, point, value, at?, quality?, reason?}",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content = {
                                @Content(
                                        mediaType = "application/x-ndjson",
                                        schema = @Schema(implementation = NewValue.class)),
                                @Content(
                                        mediaType = "application/json",
                                        schema = @Schema(implementation = NewValue[].class))
                            }))
    @PostMapping("/api/v1/values")
    @Needs(Scope.INGEST)
    @ResponseStatus(HttpStatus.ACCEPTED)
    Accepted pushValues(Caller caller, HttpServletRequest request) throws IOException {
        Tenant tenant = caller.tenant();
        long now = InstallationTime.millis();
        var errors = new InputErrors();
        List<PushedValue> values =
                new PushParser(errors, settings.earliestAt(now), settings.latestAt(now)).parse(recordsOf(request));
        Map<String, List<PushedValue>> byDevice = values.stream()
                .collect(Collectors.groupingBy(PushedValue::device, LinkedHashMap::new, Collectors.toList()));

        Map<String, Set<String>> newPoints = check(tenant.id(), byDevice, errors);

        var load = new PushLoad(subscriptions.current().durable(tenant.id()));
        redisQuota.admit(tenant.id());
        rate.admit(tenant.id(), load.copies(byDevice));
        points.create(tenant.id(), newPoints);

        Catalog catalog = newPoints.isEmpty() ? catalogs.current() : catalogs.fresh();
        ingest.append(
                tenant.id(),
                load.slices(byDevice.entrySet().stream()
                        .map(device -> batchOf(catalog.device(tenant.id(), device.getKey()), device.getValue(), now))
                        .toList()));
        return new Accepted(values.size());
    }

    private static JsonRecords recordsOf(HttpServletRequest request) throws IOException {
        Upload upload = Upload.of(request, MAX_BYTES);
        if (upload.format() == Upload.Format.TABLE || upload.format() == Upload.Format.WORKBOOK) {
            throw Problem.of(
                    415, "unsupported-media-type", "Values are pushed as application/x-ndjson or application/json.");
        }
        return JsonRecords.withUncheckedKeys(upload.reader(), true, MAX_RECORD_CHARS);
    }

    /** Returns the points to create, by device, once the whole push is known to be good. */
    private Map<String, Set<String>> check(
            TenantId tenant, Map<String, List<PushedValue>> byDevice, InputErrors errors) {
        Catalog cached = catalogs.current();
        Catalog catalog = byDevice.keySet().stream().allMatch(name -> cached.device(tenant, name) != null)
                ? cached
                : catalogs.fresh();
        var check = new PushCheck(errors, settings.maxPushedPoints());
        byDevice.forEach((name, values) -> check.check(tenant, catalog.device(tenant, name), values));
        errors.throwIfAny();
        return check.newPoints();
    }

    private ValueBatch batchOf(@Nullable KnownDevice device, List<PushedValue> values, long now) {
        if (device == null) {
            throw changedMeanwhile();
        }
        var readings = new ArrayList<Reading>(values.size());
        for (PushedValue value : values) {
            PointId point = device.points().get(value.point());
            if (point == null) {
                throw changedMeanwhile();
            }
            long at = value.at() == null ? clock.stamp(point, now) : value.at();
            readings.add(new Reading(point, value.point(), value.value(), at, value.quality(), value.reason()));
        }
        return new ValueBatch(device.owner().id(), device.owner().name(), device.id(), device.name(), readings);
    }

    private static Problem changedMeanwhile() {
        return Problem.conflict(
                "A device or its point list changed during this push, and nothing was stored. Send it again.");
    }
}
