package dev.sluice.iot.durable;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.Stage;
import dev.sluice.iot.subscription.GroupSettings;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.Subscriptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A consumer group of a subscription, and the Redis keys that are its own. */
record Group(Subscription subscription, GroupSettings settings) {

    static List<Group> of(Collection<Subscription> subscriptions) {
        return subscriptions.stream()
                .flatMap(subscription ->
                        subscription.groups().values().stream().map(settings -> new Group(subscription, settings)))
                .toList();
    }

    /** From the cache, or a 404. Only a miss costs a query. */
    static Group require(Subscriptions subscriptions, TenantId tenant, String name, String group) {
        Subscription subscription = subscriptions.require(tenant, name);
        if (!subscription.groups().containsKey(group)) {
            subscription = requireNonNullElse(subscriptions.fresh().byId(subscription.id()), subscription);
        }
        GroupSettings settings = subscription.groups().get(group);
        if (settings == null) {
            throw Problem.notFound("consumer group", group);
        }
        return new Group(subscription, settings);
    }

    List<String> ledgerAndDeadLetters(Stage stage) {
        return List.of(key(stage, "ledger"), key(stage, "dead-letters"));
    }

    /** In the order that group.lua expects. */
    List<String> keys(Stage stage) {
        var keys = new ArrayList<>(subscription.id().streamAndCounters(stage));
        keys.addAll(
                List.of(key(stage, "ledger"), key(stage, "delays"), key(stage, "dead-letters"), key(stage, "replays")));
        return keys;
    }

    private String key(Stage stage, String name) {
        return subscription.id().key(stage, "groups/" + Stage.escape(settings.name()) + "/" + name);
    }
}
