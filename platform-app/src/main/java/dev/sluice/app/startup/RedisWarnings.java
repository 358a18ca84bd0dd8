package dev.sluice.app.startup;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConnection;

/** The Redis settings that can lose accepted values. It reads INFO, since hosted servers often forbid CONFIG. */
final class RedisWarnings {
    private RedisWarnings() {}

    static List<String> of(RedisConnection connection) {
        Properties info;
        try {
            info = requireNonNull(connection.serverCommands().info());
        } catch (DataAccessException e) {
            return List.of("Redis refuses INFO, so its eviction policy and persistence are unchecked.");
        }
        List<String> warnings = new ArrayList<>();
        values(info, "maxmemory_policy")
                .filter(policy -> !policy.equals("noeviction"))
                .forEach(policy -> warnings.add("Redis evicts keys (maxmemory-policy " + policy
                        + "), which can remove parts of a stream unnoticed. Set it to noeviction."));
        if (values(info, "aof_enabled").anyMatch("0"::equals)) {
            warnings.add(
                    "Redis has no append-only file, so a restart while PostgreSQL is away loses values. Set appendonly yes.");
        }
        return warnings;
    }

    /** A cluster puts each node's address before the name. */
    private static Stream<String> values(Properties info, String name) {
        return info.stringPropertyNames().stream()
                .filter(key -> key.equals(name) || key.endsWith("." + name))
                .map(info::getProperty)
                .distinct();
    }
}
