package dev.sluice.iot.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseLostException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.DefaultRedisScript;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.stereotype.Component;

/** Runs scripts whose arguments may be binary. */
@Component
public class Lua {

    /** The functions that every script on a stream shares. */
    public static final String STREAMS = "iot/pipeline/ingest/streams";

    private final boolean cluster;
    private final RedisTemplate<String, byte[]> redis;
    private final RedisTemplate<String, byte[]> forGroups;
    private final Map<Shard, RedisTemplate<String, byte[]>> byShard = new HashMap<>();

    Lua(RedisConnectionFactory shared, ScriptConnections connections) {
        cluster = connections.isCluster();
        redis = template(shared);
        Shard.ALL.forEach(shard -> byShard.put(shard, template(connections.open())));
        forGroups = template(connections.open());
    }

    private static RedisTemplate<String, byte[]> template(RedisConnectionFactory connections) {
        var redis = new RedisTemplate<String, byte[]>();
        redis.setConnectionFactory(connections);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setHashKeySerializer(RedisSerializer.string());
        redis.setDefaultSerializer(RedisSerializer.byteArray());
        redis.afterPropertiesSet();
        return redis;
    }

    /** Joins files into one script, since scripts cannot import each other. It must return a list. */
    public static RedisScript<?> script(String... files) {
        return compile(source(files));
    }

    public static RedisScript<?> compile(String source) {
        return new DefaultRedisScript<>(source, List.class);
    }

    public static String source(String... files) {
        var source = new StringBuilder();
        for (String file : files) {
            try {
                source.append(new ClassPathResource("dev/sluice/iot/" + file + ".lua", Lua.class.getClassLoader())
                        .getContentAsString(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return source.toString();
    }

    /** Byte arrays are passed as they are, and other arguments as their text. */
    public Row run(RedisScript<?> script, List<String> keys, List<?> arguments) {
        return run(Shard.ofKey(keys.get(0)).map(byShard::get).orElse(redis), script, keys, arguments);
    }

    /** For a script on any shards. Such calls are large, so they are spread over the shards' connections. */
    Row runAppend(RedisScript<?> script, List<String> keys, List<?> arguments) {
        Shard any = Shard.ALL.get(ThreadLocalRandom.current().nextInt(Shard.ALL.size()));
        return run(requireNonNull(byShard.get(any)), script, keys, arguments);
    }

    boolean isCluster() {
        return cluster;
    }

    /** For a consumer group's commands. */
    public Row runForGroup(RedisScript<?> script, List<String> keys, List<?> arguments) {
        return run(forGroups, script, keys, arguments);
    }

    private static Row run(
            RedisTemplate<String, byte[]> template, RedisScript<?> script, List<String> keys, List<?> arguments) {
        Object[] binary = arguments.stream()
                .map(argument -> argument instanceof byte[] bytes
                        ? bytes
                        : argument.toString().getBytes(UTF_8))
                .toArray();
        return new Row((List<?>) requireNonNull(template.execute(script, keys, binary)));
    }

    /**
     * For a script that checks the lease's epoch, and replies with nothing if it is outdated.
     *
     * @throws LeaseLostException then
     */
    public Row runFenced(Lease lease, RedisScript<?> script, List<String> keys, List<?> arguments) {
        Row reply = run(script, keys, arguments);
        if (reply.cells().isEmpty()) {
            lease.revoke();
            throw new LeaseLostException(lease);
        }
        return reply;
    }

    /** For plain commands with binary values. */
    public RedisTemplate<String, byte[]> redis() {
        return redis;
    }

    /** A list that a script returned. */
    public record Row(List<?> cells) {

        public long number(int index) {
            return cells.get(index) instanceof Long number ? number : Long.parseLong(text(index));
        }

        public String text(int index) {
            return new String(bytes(index), UTF_8);
        }

        public byte[] bytes(int index) {
            return (byte[]) cells.get(index);
        }

        public List<String> texts(int index) {
            Row list = row(index);
            return IntStream.range(0, list.cells.size()).mapToObj(list::text).toList();
        }

        public Row row(int index) {
            return new Row((List<?>) cells.get(index));
        }

        public List<Row> rows(int index) {
            return row(index).cells.stream()
                    .map(cell -> new Row((List<?>) cell))
                    .toList();
        }
    }
}
