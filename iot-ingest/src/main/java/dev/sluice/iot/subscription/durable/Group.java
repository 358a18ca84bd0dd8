package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.subscription.GroupSettings;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.Subscriptions;
import java.util.Collection;
import java.util.List;

/** A consumer group of a subscription. */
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
}
