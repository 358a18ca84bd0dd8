package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.subscription.Subscriptions;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@Tag(name = "Consuming")
@RestController
@RequestMapping("/api/v1/subscriptions/{name}/groups/{group}")
@ConditionalOnRole(Role.API)
class ConsumeController {

    private static final int DEFAULT_MAX = 100;
    private static final int MOST_DELIVERIES = 1000;
    private static final Pattern CONSUMER = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,128}");

    record PullRequest(
            @Nullable String consumer,
            @Nullable Integer max,
            @JsonProperty("wait") @Nullable Duration longestWait) {}

    record DeliveryList(@Nullable List<String> ids) {}

    record NackRequest(@Nullable List<String> ids, @Nullable Duration delay) {}

    private final Subscriptions subscriptions;
    private final GroupCommands commands;
    private final LongPolls polls;
    private final Allowance memory;

    ConsumeController(Subscriptions subscriptions, GroupCommands commands, LongPolls polls, MemoryBudget budget) {
        this.subscriptions = subscriptions;
        this.commands = commands;
        this.polls = polls;
        this.memory = budget.of(MemoryUse.REQUESTS);
    }

    @Operation(summary = "Take deliveries, waiting for some if there are none")
    @PostMapping("/pull")
    @Needs(Scope.CONSUME)
    DeferredResult<Pulled> pullDeliveries(
            Caller caller, @PathVariable String name, @PathVariable String group, @RequestBody PullRequest request)
            throws InterruptedException {
        Group found = group(caller, name, group);
        String consumer = request.consumer();
        if (consumer == null || !CONSUMER.matcher(consumer).matches()) {
            throw Problem.invalid(
                    "consumer", "must name this consumer in 1 to 128 characters, with no control character.");
        }
        int max = requireNonNullElse(request.max(), DEFAULT_MAX);
        if (max < 1 || max > MOST_DELIVERIES) {
            throw Problem.invalid("max", max + " is outside 1 to " + MOST_DELIVERIES + ".");
        }
        Duration wait = Durations.within(
                "wait", requireNonNullElse(request.longestWait(), Duration.ZERO), Duration.ZERO, Duration.ofMinutes(1));
        memory.claim(caller.account()).awaitRoom(Duration.ofSeconds(1));
        // The group may go while the pull waits, and unread replies may use up the tenant's memory.
        return polls.start(
                caller,
                found,
                wait,
                () -> memory.room(caller.account()) > 0
                        ? commands.pull(group(caller, name, group), consumer, max)
                        : LongPolls.NOTHING);
    }

    @Operation(summary = "Finish deliveries. The reply counts those that were pending")
    @PostMapping("/ack")
    @Needs(Scope.CONSUME)
    Affected ackDeliveries(
            Caller caller, @PathVariable String name, @PathVariable String group, @RequestBody DeliveryList request) {
        return new Affected(commands.ack(group(caller, name, group), DeliveryIds.deliveries(request.ids())));
    }

    @Operation(summary = "Give deliveries back, to come again after a delay. This spends no delivery")
    @PostMapping("/nack")
    @Needs(Scope.CONSUME)
    Affected nackDeliveries(
            Caller caller, @PathVariable String name, @PathVariable String group, @RequestBody NackRequest request) {
        Group found = group(caller, name, group);
        Duration delay = Durations.within(
                "delay", requireNonNullElse(request.delay(), Duration.ZERO), Duration.ZERO, Duration.ofDays(1));
        return new Affected(commands.nack(found, DeliveryIds.deliveries(request.ids()), delay));
    }

    @Operation(summary = "Start the ackTimeout of deliveries again")
    @PostMapping("/extend")
    @Needs(Scope.CONSUME)
    Affected extendDeliveries(
            Caller caller, @PathVariable String name, @PathVariable String group, @RequestBody DeliveryList request) {
        return new Affected(commands.extend(group(caller, name, group), DeliveryIds.deliveries(request.ids())));
    }

    private Group group(Caller caller, String name, String group) {
        return Group.require(subscriptions, caller.tenant().id(), name, group);
    }
}
