package dev.sluice.iot.driver.mqtt;

import dev.sluice.iot.driver.DeviceException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** What one connection has subscribed to. */
final class BrokerSubscriptions {

    /** Topics that the broker refused, and whether it granted any only QoS 0. */
    record Grants(Set<String> refused, boolean atMostOnce) {}

    private final BrokerClient client;
    private final Topics topics;
    private final Set<String> refusedWildcards = new HashSet<>();

    /** Each with whether it was granted QoS 1. */
    private final Map<String, Boolean> wildcards = new HashMap<>();

    /** The sessions that were there when a wildcard brought its retained messages. */
    private final Map<String, Set<MqttSession>> served = new HashMap<>();

    private Set<String> planned = Set.of();
    private Map<String, String> plan = Map.of();

    BrokerSubscriptions(BrokerClient client, Topics topics) {
        this.client = client;
        this.topics = topics;
    }

    Grants subscribe(MqttSession session, Set<String> wanted, Duration timeout) throws DeviceException {
        if (!planned.equals(topics.all())) {
            replan();
        }
        var filters = new HashSet<String>();
        wanted.forEach(topic -> filters.add(plan.getOrDefault(topic, topic)));
        boolean atMostOnce = filters.stream().anyMatch(filter -> !wildcards.getOrDefault(filter, true));
        filters.removeIf(filter -> served.getOrDefault(filter, Set.of()).contains(session));
        Set<String> dropped = new HashSet<>(wildcards.keySet());
        dropped.removeAll(Set.copyOf(plan.values()));
        // What a wildcard covered must have its new filter before that goes.
        plan.forEach((topic, filter) -> {
            if (!Collections.disjoint(dropped, TopicFilters.wildcardsOver(topic + "/"))) {
                filters.add(filter);
            }
        });
        if (!dropped.isEmpty() || filters.stream().anyMatch(TopicFilters::isWildcard)) {
            topics.sessions().forEach(other -> other.known().load());
        }
        Grants grants = ask(filters, timeout);
        if (grants.refused().stream().anyMatch(TopicFilters::isWildcard)) {
            grants.refused().stream().filter(TopicFilters::isWildcard).forEach(refusedWildcards::add);
            replan();
            return subscribe(session, wanted, timeout);
        }
        dropped.forEach(this::unsubscribe);
        return new Grants(
                grants.refused().stream().filter(wanted::contains).collect(Collectors.toSet()),
                atMostOnce || grants.atMostOnce());
    }

    /** Ends what the broker's session still has of points that are gone. */
    void dropStrays() {
        List<String> strays = topics.takeStrays();
        Set<String> read = strays.isEmpty() ? Set.of() : wildcardsInUse();
        for (String stray : strays) {
            List<String> over = TopicFilters.wildcardsOver(stray + "/");
            if (over.stream().noneMatch(read::contains)) {
                unsubscribe(stray);
                over.forEach(this::unsubscribe);
            }
        }
    }

    /** Those that are planned too, since a session that the broker kept has them before they are asked for again. */
    private Set<String> wildcardsInUse() {
        if (!planned.equals(topics.all())) {
            replan();
        }
        var inUse = new HashSet<>(plan.values());
        planned.forEach(topic -> TopicFilters.wildcardsOver(topic + "/").stream()
                .filter(wildcards::containsKey)
                .forEach(inUse::add));
        return inUse;
    }

    private void replan() {
        planned = Set.copyOf(topics.all());
        plan = TopicFilters.plan(planned, refusedWildcards);
    }

    private Grants ask(Set<String> filters, Duration timeout) throws DeviceException {
        var asked = new LinkedHashMap<String, CompletableFuture<Boolean>>();
        filters.forEach(filter -> asked.put(filter, client.subscribe().apply(filter)));
        var refused = new HashSet<String>();
        boolean atMostOnce = false;
        for (Map.Entry<String, CompletableFuture<Boolean>> filter : asked.entrySet()) {
            Throwable cause = BrokerLink.failureOf(filter.getValue(), timeout);
            if (BrokerFailures.isRefusedSubscription(cause)) {
                refused.add(filter.getKey());
            } else if (cause != null) {
                throw DeviceException.unreachable("the broker didn't confirm a subscription");
            } else {
                atMostOnce |= !filter.getValue().join();
                noteGranted(filter.getKey(), filter.getValue().join());
            }
        }
        return new Grants(refused, atMostOnce);
    }

    /** A topic that kept a subscription of its own beside a wildcard would come twice. */
    private void noteGranted(String filter, boolean atLeastOnce) {
        if (TopicFilters.isWildcard(filter)) {
            served.put(filter, Set.copyOf(topics.sessions()));
            if (wildcards.put(filter, atLeastOnce) == null) {
                plan.forEach((topic, own) -> {
                    if (own.equals(filter)) {
                        unsubscribe(topic);
                    }
                });
            }
        }
    }

    private void unsubscribe(String filter) {
        wildcards.remove(filter);
        served.remove(filter);
        var unused = client.unsubscribe().apply(filter);
    }
}
