package dev.sluice.bulk.queue;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** A partition's Redis state as other nodes use it. */
@Component
public class PartitionBoard {

    /** Lenient, since nodes of two releases may read each other's reports. */
    static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private static final Duration COMMAND_LIFE = Duration.ofSeconds(10);

    private final PartitionRedis redis;

    public PartitionBoard(PartitionRedis redis) {
        this.redis = redis;
    }

    public Optional<PartitionLoad> load(int partition) {
        String load = redis.of(partition)
                .<String, String>opsForHash()
                .get(redis.keys(partition).state(), "load");
        return Optional.ofNullable(load).map(PartitionBoard::parse);
    }

    /** Oldest first. */
    public List<PartitionLoad> samples(int partition) {
        return requireNonNull(redis.of(partition)
                        .opsForList()
                        .range(redis.keys(partition).samples(), 0, -1))
                .stream()
                .map(PartitionBoard::parse)
                .toList();
    }

    public void send(int partition, Resize command) {
        redis.of(partition)
                .execute(
                        Scripts.COMMAND,
                        List.of(redis.keys(partition).commands()),
                        JSON.writeValueAsString(command),
                        Long.toString(COMMAND_LIFE.toMillis()));
    }

    private static PartitionLoad parse(String text) {
        return JSON.readValue(text, PartitionLoad.class);
    }
}
