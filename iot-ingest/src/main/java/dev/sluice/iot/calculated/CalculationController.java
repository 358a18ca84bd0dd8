package dev.sluice.iot.calculated;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueSettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Calculated points")
@RestController
@RequestMapping("/api/v1/values")
@ConditionalOnRole(Role.API)
class CalculationController {

    private static final int MOST_POINTS = 10_000;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long PREVIEW_STEP = Duration.ofMinutes(5).toMillis();
    private static final long PREVIEW_MILLIS = 5000;

    /** {@code device} and {@code point} may hold {@code *}. */
    record RecalculationRequest(
            @Nullable String device,
            @Nullable String point,
            @Nullable Instant from,
            @Nullable Instant to) {}

    record ExpressionRequest(
            @Nullable String device, @Nullable String expression) {}

    /** {@code lastDay} has the last result of each five minutes. With very many inputs it ends early. */
    record ExpressionPreview(List<PointPattern> inputs, Value now, List<Value> lastDay) {}

    private final Catalogs catalogs;
    private final Bindings bindings;
    private final Replays replays;
    private final Recalculations recalculations;
    private final ValueSettings settings;

    CalculationController(
            Catalogs catalogs,
            Bindings bindings,
            Replays replays,
            Recalculations recalculations,
            ValueSettings settings) {
        this.catalogs = catalogs;
        this.bindings = bindings;
        this.replays = replays;
        this.recalculations = recalculations;
        this.settings = settings;
    }

    @Operation(summary = "Work out an expression for a device, now and over the last day, and store nothing")
    @PostMapping("/expressions/preview")
    @Needs(Scope.READ)
    ExpressionPreview previewExpression(Caller caller, @RequestBody ExpressionRequest request) {
        KnownDevice device = catalogs.device(Viewer.of(caller), required("device", request.device()));
        if (!device.owner().equals(caller.tenant())) {
            throw Problem.invalid("device", "is shared with you, so it can't hold your points. Name one of your own.");
        }
        var point = new VisiblePoint(new PointId(0), device.id(), device.name(), "preview");
        Binding binding =
                Binding.of(catalogs.fresh(), device, point, parse(required("expression", request.expression())));
        RequestMemory.hold(Replays.BYTES_AT_ONCE);
        long now = InstallationTime.millis();
        var lastOfStep = new TreeMap<Long, Value>();
        for (long from = now - DAY; from < now && InstallationTime.millis() - now < PREVIEW_MILLIS; ) {
            Replays.Stretch stretch = replays.results(binding, from, now);
            stretch.results().forEach(result -> lastOfStep.put(result.at() / PREVIEW_STEP, point.valueOf(result)));
            from = stretch.until();
        }
        return new ExpressionPreview(
                binding.inputs().stream()
                        .map(input -> new PointPattern(
                                input.point().deviceName(), input.point().name()))
                        .toList(),
                point.valueOf(replays.load(Map.of(binding, now + 1), now + 1, now)
                        .get(0)
                        .calculation()
                        .evaluate(now)),
                List.copyOf(lastOfStep.values()));
    }

    @Operation(summary = "Work out calculated points again for a past range, with those that read them")
    @PostMapping("/recalculations")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Recalculations.Recalculation startRecalculation(Caller caller, @RequestBody RecalculationRequest request) {
        var pattern = new PointPattern(required("device", request.device()), required("point", request.point()));
        long now = InstallationTime.millis();
        long from = Math.max(required("from", request.from()).toEpochMilli(), settings.earliestAt(now));
        long to = Math.min(required("to", request.to()).toEpochMilli(), now);
        if (from >= to) {
            throw Problem.invalid("from", "must lie before to, and the range must be in the past that history keeps.");
        }
        return getRecalculation(
                caller,
                recalculations
                        .add(caller.tenant().id(), pattern, pointsOf(caller.tenant(), pattern), from, to)
                        .toString());
    }

    @Operation(summary = "List the latest recalculations")
    @GetMapping("/recalculations")
    Page<Recalculations.Recalculation> listRecalculations(Caller caller, PageRequest page) {
        return page.slice(
                recalculations.of(caller.tenant().id()),
                one -> (Long.MAX_VALUE - one.createdAt().toEpochMilli()) + " " + one.id());
    }

    @Operation(summary = "Show a recalculation")
    @GetMapping("/recalculations/{id}")
    Recalculations.Recalculation getRecalculation(Caller caller, @PathVariable String id) {
        return Names.uuid(id)
                .flatMap(uuid -> recalculations.find(caller.tenantIdOrNull(), uuid))
                .orElseThrow(() -> Problem.notFound("recalculation", id));
    }

    private long[] pointsOf(Tenant tenant, PointPattern pattern) {
        PointSelector selector = PointSelector.parse(List.of(pattern));
        catalogs.fresh();
        var points = new LinkedHashSet<Long>();
        for (Binding binding : bindings.graph().byPoint().values()) {
            if (binding.owner().equals(tenant)
                    && (selector.matches(
                                    binding.point().deviceName(),
                                    binding.point().name(),
                                    name -> Map.of())
                            || binding.inputs().stream().anyMatch(input -> points.contains(input.id())))) {
                points.add(binding.id());
            }
        }
        if (points.isEmpty()) {
            throw Problem.notFound("calculated point", pattern.device() + " / " + pattern.point());
        }
        if (points.size() > MOST_POINTS) {
            throw Problem.invalid(
                    "point", "matches more than " + MOST_POINTS + " calculated points. Ask for fewer at once.");
        }
        return points.stream().mapToLong(Long::longValue).toArray();
    }

    private static Expression parse(String text) {
        try {
            return new Expression(text);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("expression", String.valueOf(e.getMessage()));
        }
    }

    private static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw Problem.invalid(field, "is required.");
        }
        return value;
    }
}
