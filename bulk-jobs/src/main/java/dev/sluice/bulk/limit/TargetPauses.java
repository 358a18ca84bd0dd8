package dev.sluice.bulk.limit;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.LuaFiles;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Finds and ends the pauses that targets have asked for. Each stands in its scope's key, and a sorted set says where to look. */
@Component
public class TargetPauses {
    record Pause(LimitScope scope, Instant until) {}

    private static final RedisScript<Long> SCRIPT = LuaFiles.script(Long.class, "bulk/limit/pause");

    private final StringRedisTemplate redis;
    private final KeyPrefix stage;
    private final String index;

    public TargetPauses(StringRedisTemplate redis, KeyPrefix stage) {
        this.redis = redis;
        this.stage = stage;
        index = stage.key("limit-pauses");
    }

    void note(LimitScope scope, long until) {
        redis.opsForZSet().add(index, member(scope), (double) until);
        RedisCallback<@Nullable Long> time =
                connection -> connection.serverCommands().time();
        redis.opsForZSet()
                .removeRangeByScore(
                        index, 0, requireNonNull(redis.execute(time)).doubleValue());
    }

    /** Deletes the scope's whole key. */
    public void forget(LimitScope scope) {
        redis.delete(scope.redisKey(stage));
        redis.opsForZSet().remove(index, member(scope));
    }

    List<Pause> all() {
        return run("read", scope -> true);
    }

    /** Returns the pauses that it ended. */
    List<Pause> release(Predicate<LimitScope> which) {
        return run("release", which);
    }

    private List<Pause> run(String verb, Predicate<LimitScope> which) {
        return requireNonNull(redis.opsForZSet().range(index, 0, -1)).stream()
                .map(member -> member.split("/", 2))
                .map(parts -> new LimitScope(parts[1], Long.parseLong(parts[0])))
                .filter(which)
                .map(scope -> new Pause(
                        scope, Instant.ofEpochMilli(redis.execute(SCRIPT, List.of(scope.redisKey(stage)), verb))))
                .filter(pause -> pause.until().isAfter(Instant.EPOCH))
                .toList();
    }

    private static String member(LimitScope scope) {
        return scope.tenantId() + "/" + scope.resourceKey();
    }
}
