package dev.sluice.iot.driver.mqtt;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Chooses the subscriptions of a connection. Brokers such as AWS IoT Core allow few, and a wildcard brings in other traffic. */
final class TopicFilters {

    /** Up to this many, each topic has its own. */
    static final int FEW = 40;

    private static final String ALL_BELOW = "#";

    private TopicFilters() {}

    /** The filter of each topic. It widens the deepest prefixes first, uses none of {@code refused}, and never takes all of a broker. */
    static Map<String, String> plan(Set<String> topics, Set<String> refused) {
        var filters = new HashMap<String, String>();
        topics.forEach(topic -> filters.put(topic, topic));
        int deepest = topics.stream()
                .mapToInt(topic -> wildcardsOver(topic).size())
                .max()
                .orElse(0);
        for (int depth = deepest - 1; depth >= 0 && Set.copyOf(filters.values()).size() > FEW; depth--) {
            int level = depth;
            topics.stream()
                    .filter(topic -> wildcardsOver(topic).size() > level)
                    .collect(Collectors.groupingBy(topic -> wildcardsOver(topic).get(level)))
                    .forEach((wildcard, below) -> {
                        if (!refused.contains(wildcard)
                                && below.stream().map(filters::get).distinct().count() > 1) {
                            below.forEach(topic -> filters.put(topic, wildcard));
                        }
                    });
        }
        Set<String> chosen = Set.copyOf(filters.values());
        // A wildcard also matches the topic that it stands below.
        filters.replaceAll(
                (topic, filter) -> filter.equals(topic) && chosen.contains(topic + "/#") ? topic + "/#" : filter);
        return filters;
    }

    /** The widest first. */
    static List<String> wildcardsOver(String topic) {
        return IntStream.range(0, topic.length())
                .filter(i -> topic.charAt(i) == '/')
                .mapToObj(i -> topic.substring(0, i + 1) + ALL_BELOW)
                .toList();
    }

    static boolean isWildcard(String filter) {
        return filter.endsWith(ALL_BELOW);
    }
}
