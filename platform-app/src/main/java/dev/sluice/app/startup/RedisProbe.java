package dev.sluice.app.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.Outages;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.LuaFiles;
import io.lettuce.core.RedisException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Tries what Sluice needs of Redis, since hosted servers refuse one thing or another. */
final class RedisProbe {

    private RedisProbe() {}

    /** A line for each thing that is refused. A server that takes no writes for now is given the benefit of the doubt. */
    static List<String> missing(RedisConnectionFactory connections, KeyPrefix stage) {
        var redis = new StringRedisTemplate(connections);
        String channel = stage.key("wake", 0);
        List<String> keys = Stream.of("stream", "hash", "set", "list")
                .map(name -> stage.key("probe", "{probe}", name))
                .toList();
        var missing = new ArrayList<String>();
        attempt("EVAL", missing, () -> {
            List<?> lines =
                    requireNonNull(redis.execute(LuaFiles.script(List.class, "app/startup/probe"), keys, channel));
            if (lines.stream()
                    .noneMatch(line -> line.toString().matches("(?s).*\\b(READONLY|OOM|MISCONF|NOREPLICAS)\\b.*"))) {
                lines.forEach(line -> missing.add(line.toString()));
            }
        });
        attempt("SUBSCRIBE", missing, () -> {
            try (RedisConnection connection = connections.getConnection()) {
                connection.subscribe((message, pattern) -> {}, channel.getBytes(UTF_8));
            }
        });
        return missing;
    }

    private static void attempt(String command, List<String> missing, Runnable call) {
        try {
            call.run();
        } catch (DataAccessException | RedisException e) {
            if (Outages.dependency(e).isEmpty()) {
                missing.add(command + ": "
                        + NestedExceptionUtils.getMostSpecificCause(e).getMessage());
            }
        }
    }
}
