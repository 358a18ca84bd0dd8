package dev.sluice.core.lease;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisWatch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/**
 * Tells a node that is cut off from PostgreSQL from one whose PostgreSQL is down. The first must stop before its successor
 * starts, and the second should carry on. Nodes that renew their leases say so in Redis, where the silent ones look.
 */
@Component
class RedisRivals implements Rivals {

    private static final Duration SILENT = Duration.ofSeconds(2);

    /** At one look a second, this ends a silent node's work shortly before its term does. */
    private static final int SIGNS_OF_A_RIVAL = 4;

    private static final Duration TRUSTED = Duration.ofSeconds(3);

    /** The latest word of any node on one kind of lease, and in how many looks in a row it was new. */
    private record Sighting(String word, int changes) {}

    private final Leases leases;
    private final StringRedisTemplate redis;
    private final RedisWatch redisWatch;
    private final String key;
    private final Map<String, Sighting> sightings = new ConcurrentHashMap<>();
    private volatile long lookedAt = System.nanoTime() - TRUSTED.toNanos();

    RedisRivals(Leases leases, StringRedisTemplate redis, RedisWatch redisWatch, KeyPrefix stage) {
        this.leases = leases;
        this.redis = redis;
        this.redisWatch = redisWatch;
        this.key = stage.key("renewals");
    }

    @Override
    public boolean isSuperseded(String kind) {
        return changes(kind) >= SIGNS_OF_A_RIVAL;
    }

    @Override
    public boolean mayBeSuperseded(String kind) {
        boolean blind = System.nanoTime() - lookedAt > TRUSTED.toNanos();
        return !leases.isInTouch() && (blind ? leases.hasRivals(kind) : changes(kind) > 0);
    }

    @Bean
    Loop rivalWatch() {
        return Loop.every("rivals", Duration.ofSeconds(1), this::look);
    }

    private void look() {
        leases.setWithoutRedis(redisWatch.awayFor().compareTo(Leases.TERM) >= 0);
        List<String> kinds = List.copyOf(leases.offered());
        boolean renewing = leases.silence()
                .filter(silence -> silence.compareTo(SILENT) < 0)
                .isPresent();
        if (renewing) {
            sightings.clear();
        }
        if (kinds.isEmpty() || !redisWatch.isUp()) {
            return;
        }
        if (renewing) {
            String word = leases.node() + " " + System.nanoTime();
            redis.opsForHash().putAll(key, kinds.stream().collect(Collectors.toMap(kind -> kind, kind -> word)));
        } else {
            List<String> words = redis.<String, String>opsForHash().multiGet(key, kinds);
            IntStream.range(0, kinds.size()).forEach(i -> note(kinds.get(i), requireNonNullElse(words.get(i), "")));
            lookedAt = System.nanoTime();
        }
    }

    /** A look can fall between two words, so one without news takes a sign away rather than all. */
    private void note(String kind, String word) {
        sightings.merge(kind, new Sighting(word, 0), (last, first) -> {
            int changes = last.changes() + (last.word().equals(word) ? -1 : 1);
            return new Sighting(word, Math.max(0, Math.min(changes, 2 * SIGNS_OF_A_RIVAL)));
        });
        if (isSuperseded(kind)) {
            leases.balancerOf(kind).abandonAll();
        }
    }

    private int changes(String kind) {
        return Optional.ofNullable(sightings.get(kind)).map(Sighting::changes).orElse(0);
    }
}
