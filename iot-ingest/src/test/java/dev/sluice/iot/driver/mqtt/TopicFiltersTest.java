package dev.sluice.iot.driver.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TopicFiltersTest {

    @Property(seed = "37", tries = 200)
    void eachTopicIsMatchedByExactlyOneOfFewFilters(@ForAll long seed) {
        var random = new Random(seed);
        Set<String> topics = Stream.generate(() -> random.ints(1 + random.nextInt(4), 0, 6)
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining("/")))
                .limit(random.nextInt(400))
                .collect(Collectors.toSet());

        Map<String, String> plan = TopicFilters.plan(topics, Set.of());

        Set<String> filters = Set.copyOf(plan.values());
        assertThat(filters).hasSizeLessThanOrEqualTo(TopicFilters.FEW).doesNotContain("#");
        assertThat(topics)
                .allSatisfy(topic -> assertThat(filters)
                        .filteredOn(filter -> MqttTopicFilter.of(filter).matches(MqttTopic.of(topic)))
                        .containsExactly(plan.get(topic)));
    }

    @Test
    void aRefusedWildcardIsNotAskedForAgain() {
        Set<String> topics = IntStream.range(0, 50).mapToObj(n -> "site/" + n).collect(Collectors.toSet());

        assertThat(TopicFilters.plan(topics, Set.of()).values()).containsOnly("site/#");
        assertThat(TopicFilters.plan(topics, Set.of("site/#")).values()).hasSameElementsAs(topics);
    }
}
