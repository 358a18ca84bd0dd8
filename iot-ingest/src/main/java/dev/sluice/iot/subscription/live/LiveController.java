package dev.sluice.iot.subscription.live;

import dev.sluice.core.access.Caller;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.Subscriptions;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@Tag(name = "Subscriptions")
@RestController
@ConditionalOnRole(Role.API)
class LiveController {

    private final Subscriptions subscriptions;
    private final LiveFeeds feeds;

    LiveController(Subscriptions subscriptions, LiveFeeds feeds) {
        this.subscriptions = subscriptions;
        this.feeds = feeds;
    }

    @Operation(summary = "Follow the newest values as server-sent events, each an array. The first is a snapshot")
    @GetMapping("/api/v1/subscriptions/{name}/live")
    SseEmitter followSubscription(Caller caller, @PathVariable String name) {
        Subscription subscription = subscriptions.require(caller.tenant().id(), name);
        if (!subscription.deliveryReliability().isLive()) {
            throw Problem.conflict("Subscription " + Problem.quote(name)
                    + " is durable only. Set its deliveryReliability to realtime or both.");
        }
        return feeds.open(caller, subscription.id()).emitter();
    }
}
