package dev.sluice.iot.subscription.durable;

import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.Subscriptions;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Consumer groups")
@RestController
@RequestMapping("/api/v1/subscriptions/{name}/groups/{group}/dead-letters")
@ConditionalOnRole(Role.API)
class DeadLetterController {

    /** Without {@code ids}, every dead letter is meant. */
    record DeadLetterList(@Nullable List<String> ids) {}

    private final Subscriptions subscriptions;
    private final GroupCommands commands;

    DeadLetterController(Subscriptions subscriptions, GroupCommands commands) {
        this.subscriptions = subscriptions;
        this.commands = commands;
    }

    @Operation(summary = "List the deliveries that went unacknowledged maxDeliveries times, oldest first")
    @GetMapping
    Page<Delivery> listDeadLetters(
            Caller caller, @PathVariable String name, @PathVariable String group, PageRequest page) {
        Group found = Group.require(subscriptions, caller.tenant().id(), name, group);
        String after =
                page.after(id -> DeliveryIds.deadLetters(List.of(id)).get(0)).orElse(GroupCommands.START);
        Page<Delivery> letters = commands.deadLetters(found, after, page.limit());
        return new Page<>(letters.items(), letters.next() == null ? null : PageRequest.cursor(letters.next()));
    }

    @Operation(summary = "Deliver dead letters to this group again, with fresh attempts")
    @PostMapping("/replay")
    Affected replayDeadLetters(
            Caller caller,
            @PathVariable String name,
            @PathVariable String group,
            @RequestBody(required = false) @Nullable DeadLetterList request) {
        return apply(Group.require(subscriptions, caller.tenant().id(), name, group), request, commands::replay);
    }

    @Operation(summary = "Remove dead letters for good")
    @PostMapping("/discard")
    Affected discardDeadLetters(
            Caller caller,
            @PathVariable String name,
            @PathVariable String group,
            @RequestBody(required = false) @Nullable DeadLetterList request) {
        return apply(Group.require(subscriptions, caller.tenant().id(), name, group), request, commands::discard);
    }

    private Affected apply(
            Group group, @Nullable DeadLetterList request, BiFunction<Group, List<String>, Long> action) {
        if (request != null && request.ids() != null) {
            return new Affected(action.apply(group, DeliveryIds.deadLetters(request.ids())));
        }
        // Counted first, or letters that die again meanwhile would keep this going.
        long left = commands.status(group).deadLetters();
        long done = 0;
        while (left > 0) {
            List<Delivery> letters = commands.deadLetters(group, GroupCommands.START, (int) Math.min(left, 100))
                    .items();
            done += action.apply(group, letters.stream().map(Delivery::id).toList());
            left = letters.isEmpty() ? 0 : left - letters.size();
        }
        return new Affected(done);
    }
}
