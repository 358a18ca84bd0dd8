package dev.sluice.iot.subscription;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.value.ValueSettings;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Subscriptions")
@RestController
@RequestMapping("/api/v1/subscriptions")
@ConditionalOnRole(Role.API)
class SubscriptionController {

    private static final Duration DEFAULT_RETENTION = Duration.ofDays(1);
    private static final long DEFAULT_MAX_BACKLOG = 1_000_000;

    @JsonIgnoreProperties({"tenant", "name", "groups", "streamKey", "liveChannel"})
    record SubscriptionRequest(
            @Nullable List<PointPattern> points,
            @Nullable DeliveryReliability deliveryReliability,
            @Nullable Duration retention,
            @Nullable Long maxBacklog) {}

    /** {@code streamKey} and {@code liveChannel} are for trusted services that read Redis directly. */
    record SubscriptionView(
            String tenant,
            String name,
            List<PointPattern> points,
            DeliveryReliability deliveryReliability,
            Duration retention,
            long maxBacklog,
            List<String> groups,
            @Nullable String streamKey,
            @Nullable String liveChannel) {}

    private final Subscriptions subscriptions;
    private final SubscriptionStore store;
    private final KeyPrefix stage;
    private final ValueSettings settings;
    private final IngestStreams ingest;

    SubscriptionController(
            Subscriptions subscriptions,
            SubscriptionStore store,
            KeyPrefix stage,
            ValueSettings settings,
            IngestStreams ingest) {
        this.ingest = ingest;
        this.subscriptions = subscriptions;
        this.store = store;
        this.stage = stage;
        this.settings = settings;
    }

    @Operation(summary = "Create or replace a subscription")
    @PutMapping("/{name}")
    SubscriptionView putSubscription(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody SubscriptionRequest request) {
        Names.check("name", name);
        PointSelector points = PointSelector.parse(request.points());
        if (request.deliveryReliability() == null) {
            throw Problem.invalid("deliveryReliability", "is required. Use realtime, durable or both.");
        }
        Duration retention = Durations.within(
                "retention",
                requireNonNullElse(request.retention(), DEFAULT_RETENTION),
                Duration.ofSeconds(1),
                Duration.ofDays(365));
        long limit = settings.maxSubscriptionBacklog();
        long maxBacklog = requireNonNullElse(request.maxBacklog(), Math.min(DEFAULT_MAX_BACKLOG, limit));
        if (maxBacklog < 1 || maxBacklog > limit) {
            throw Problem.invalid("maxBacklog", maxBacklog + " is outside 1 to " + limit + " values.");
        }
        if (dryRun) {
            store.checkReliability(caller.tenant().id(), name, request.deliveryReliability());
            return new SubscriptionView(
                    caller.tenant().name(),
                    name,
                    points.patterns(),
                    request.deliveryReliability(),
                    retention,
                    maxBacklog,
                    List.of(),
                    null,
                    null);
        }
        store.save(caller.tenant().id(), name, points, request.deliveryReliability(), retention, maxBacklog);
        ingest.announceNewSettings();
        return getSubscription(caller, name);
    }

    @Operation(summary = "Show a subscription")
    @GetMapping("/{name}")
    SubscriptionView getSubscription(Caller caller, @PathVariable String name) {
        return viewOf(fresh(caller, name));
    }

    @Operation(summary = "List subscriptions")
    @GetMapping
    Page<SubscriptionView> listSubscriptions(Caller caller, PageRequest page) {
        return page.slice(
                        subscriptions.fresh().visibleTo(caller),
                        subscription -> subscription.tenant().name() + "\n" + subscription.name())
                .map(this::viewOf);
    }

    @Operation(summary = "Delete a subscription that has no groups, and the values kept for it")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteSubscription(Caller caller, @PathVariable String name) {
        store.delete(fresh(caller, name));
    }

    private Subscription fresh(Caller caller, String name) {
        return Optional.ofNullable(subscriptions.fresh().named(caller.tenant().id(), name))
                .orElseThrow(() -> Problem.notFound("subscription", name));
    }

    private SubscriptionView viewOf(Subscription subscription) {
        DeliveryReliability reliability = subscription.deliveryReliability();
        return new SubscriptionView(
                subscription.tenant().name(),
                subscription.name(),
                subscription.points().patterns(),
                reliability,
                subscription.retention(),
                subscription.maxBacklog(),
                subscription.groups().keySet().stream().sorted().toList(),
                reliability.isDurable() ? subscription.id().stream(stage) : null,
                reliability.isLive() ? Channel.LIVE.of(stage, subscription.id()) : null);
    }
}
