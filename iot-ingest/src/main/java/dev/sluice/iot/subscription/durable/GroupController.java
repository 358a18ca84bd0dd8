package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Times;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.subscription.GroupSettings;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionStore;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.value.WallTimes;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Consumer groups")
@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
class GroupController {

    private static final String GROUP = "/subscriptions/{name}/groups/{group}";
    private static final Duration DEFAULT_ACK_TIMEOUT = Duration.ofSeconds(30);
    private static final int DEFAULT_MAX_DELIVERIES = 5;
    private static final int MOST_DELIVERIES = 1000;

    @JsonIgnoreProperties({
        "tenant",
        "subscription",
        "name",
        "backlog",
        "pending",
        "oldestAgeMs",
        "deadLetters",
        "dropped",
        "lastGap",
        "consumers"
    })
    record GroupRequest(
            GroupSettings.@Nullable StartFrom startFrom,
            @Nullable Duration ackTimeout,
            @Nullable Integer maxDeliveries) {}

    /** {@code to} is earliest, latest, or the time at which values entered the stream. */
    record SeekRequest(@Nullable String to) {}

    private final Subscriptions subscriptions;
    private final SubscriptionStore store;
    private final GroupCommands commands;
    private final RedisWatch redis;

    GroupController(Subscriptions subscriptions, SubscriptionStore store, GroupCommands commands, RedisWatch redis) {
        this.subscriptions = subscriptions;
        this.store = store;
        this.commands = commands;
        this.redis = redis;
    }

    @Operation(summary = "Create a consumer group, or change its limits. A second PUT never moves its position")
    @PutMapping(GROUP)
    GroupStatus putConsumerGroup(
            Caller caller,
            @PathVariable String name,
            @PathVariable String group,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody GroupRequest request) {
        Subscription subscription = subscriptions.require(caller.tenant().id(), name);
        GroupSettings settings = settingsOf(subscription, Names.check("group", group), request);
        if (dryRun) {
            GroupSettings.StartFrom start =
                    subscription.groups().getOrDefault(group, settings).startFrom();
            return new GroupStatus(
                    caller.tenant().name(),
                    name,
                    group,
                    start,
                    settings.ackTimeout(),
                    settings.maxDeliveries(),
                    0,
                    0,
                    0,
                    0,
                    0,
                    null,
                    List.of());
        }
        store.saveGroup(subscription, settings, () -> {
            var created = new Group(subscription, settings);
            commands.destroy(created);
            commands.seek(created, positionOf(WireNames.of(settings.startFrom())));
        });
        return getConsumerGroup(caller, name, group);
    }

    @Operation(summary = "Show a consumer group with its backlog and consumers")
    @GetMapping(GROUP)
    GroupStatus getConsumerGroup(Caller caller, @PathVariable String name, @PathVariable String group) {
        return commands.status(Group.require(subscriptions, caller.tenant().id(), name, group));
    }

    @Operation(summary = "List a subscription's consumer groups")
    @GetMapping("/subscriptions/{name}/groups")
    Page<GroupStatus> listConsumerGroups(Caller caller, @PathVariable String name, PageRequest page) {
        return statuses(List.of(subscriptions.require(caller.tenant().id(), name)), page);
    }

    @Operation(summary = "List the consumer groups of every subscription")
    @GetMapping("/consumer-groups")
    Page<GroupStatus> listAllConsumerGroups(Caller caller, PageRequest page) {
        return statuses(subscriptions.current().visibleTo(caller), page);
    }

    @Operation(summary = "Delete a consumer group with its position and dead letters")
    @DeleteMapping(GROUP)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteConsumerGroup(Caller caller, @PathVariable String name, @PathVariable String group) {
        Group found = Group.require(subscriptions, caller.tenant().id(), name, group);
        store.deleteGroup(found.subscription(), group, () -> commands.destroy(found));
    }

    @Operation(summary = "Move a consumer group to earliest, latest or a time")
    @PostMapping(GROUP + "/seek")
    GroupStatus seekConsumerGroup(
            Caller caller, @PathVariable String name, @PathVariable String group, @RequestBody SeekRequest request) {
        Group found = Group.require(subscriptions, caller.tenant().id(), name, group);
        commands.seek(found, positionOf(request.to()));
        return commands.status(found);
    }

    private Page<GroupStatus> statuses(Collection<Subscription> of, PageRequest page) {
        return page.slice(
                        Group.of(of),
                        group -> String.join(
                                "\n",
                                group.subscription().tenant().name(),
                                group.subscription().name(),
                                group.settings().name()))
                .map(commands::status);
    }

    private static GroupSettings settingsOf(Subscription subscription, String name, GroupRequest request) {
        GroupSettings existing = subscription.groups().get(name);
        GroupSettings.StartFrom start =
                existing != null && request.startFrom() == null ? existing.startFrom() : request.startFrom();
        if (start == null) {
            throw Problem.invalid(
                    "startFrom",
                    "is required. Use earliest for everything that is kept, or latest for what comes from now on.");
        }
        int maxDeliveries = requireNonNullElse(request.maxDeliveries(), DEFAULT_MAX_DELIVERIES);
        if (maxDeliveries < 1 || maxDeliveries > MOST_DELIVERIES) {
            throw Problem.invalid("maxDeliveries", maxDeliveries + " is outside 1 to " + MOST_DELIVERIES + ".");
        }
        Duration ackTimeout = requireNonNullElse(request.ackTimeout(), DEFAULT_ACK_TIMEOUT);
        return new GroupSettings(
                name,
                start,
                Durations.within("ackTimeout", ackTimeout, Duration.ofMillis(100), Duration.ofHours(12)),
                maxDeliveries);
    }

    /** Entries are numbered by Redis's clock. */
    private String positionOf(@Nullable String to) {
        if ("earliest".equals(to)) {
            return GroupCommands.START;
        }
        if ("latest".equals(to)) {
            return GroupCommands.END;
        }
        try {
            long millis = Times.parse(requireNonNullElse(to, "")).toEpochMilli() + redisLead();
            return millis <= 0 ? GroupCommands.START : (millis - 1) + "-999999999";
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("to", "must be earliest, latest or a time such as 2030-01-31T09:00:00Z.");
        }
    }

    private long redisLead() {
        long offset = redis.offsetMillis();
        return Math.abs(offset) > WallTimes.TOLERANCE ? offset : 0;
    }
}
