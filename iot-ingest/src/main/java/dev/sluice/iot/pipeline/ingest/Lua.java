package dev.sluice.iot.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.core.redis.LuaFiles;
import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.stereotype.Component;

/** Runs scripts whose arguments may be binary. Calls that are started together share one sync of Redis's log. */
@Component
public class Lua implements AutoCloseable {

    /** The functions that every script on a stream shares. */
    public static final String STREAMS = "iot/pipeline/ingest/streams";

    /** Redis reads one large command from a connection between two syncs, so large ones stay out of the others' way. */
    public enum Lane {
        SHARED,
        ROUTING,
        CONSUMING
    }

    /** A script on its way. */
    public interface Call {
        Row reply();
    }

    private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();
    private final Map<Lane, LettuceConnectionFactory> lanes = new EnumMap<>(Lane.class);
    private final List<LettuceConnectionFactory> opened = new ArrayList<>();

    public Lua(LettuceConnectionFactory shared) {
        redis.setConnectionFactory(shared);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setHashKeySerializer(RedisSerializer.string());
        redis.setDefaultSerializer(RedisSerializer.byteArray());
        redis.afterPropertiesSet();
        for (Lane lane : Lane.values()) {
            // A Cluster has a connection for each master already.
            lanes.put(lane, lane == Lane.SHARED || shared.isClusterAware() ? shared : another(shared));
        }
    }

    /** It must return a list. */
    public static RedisScript<?> script(String... files) {
        return LuaFiles.script(List.class, files);
    }

    public Row run(RedisScript<?> script, List<String> keys, List<?> arguments) {
        return start(Lane.SHARED, script, keys, arguments).reply();
    }

    /** Byte arrays are passed as they are, and other arguments as their text. */
    public Call start(Lane lane, RedisScript<?> script, List<String> keys, List<?> arguments) {
        LettuceConnectionFactory connections = requireNonNull(lanes.get(lane));
        RedisScriptingAsyncCommands<byte[], byte[]> commands = commandsOf(connections);
        RedisFuture<List<Object>> reply =
                commands.evalsha(script.getSha1(), ScriptOutputType.MULTI, binary(keys), binary(arguments));
        return () -> {
            try {
                return await(connections, reply);
            } catch (DataAccessException e) {
                if (!e.contains(RedisNoScriptException.class)) {
                    throw e;
                }
                return await(
                        connections,
                        commands.eval(
                                script.getScriptAsString(), ScriptOutputType.MULTI, binary(keys), binary(arguments)));
            }
        };
    }

    /**
     * For a script that checks the lease's epoch, and replies with nothing if it is outdated.
     *
     * @throws LeaseLostException then
     */
    public static Row fenced(Lease lease, Row reply) {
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

    @Override
    public void close() {
        opened.forEach(LettuceConnectionFactory::destroy);
    }

    /** It shares the client's resources, through which a failover closes every socket together. */
    private LettuceConnectionFactory another(LettuceConnectionFactory shared) {
        RedisConfiguration server =
                Objects.requireNonNullElse(shared.getSentinelConfiguration(), shared.getStandaloneConfiguration());
        var factory = new LettuceConnectionFactory(server, shared.getClientConfiguration());
        factory.start();
        opened.add(factory);
        return factory;
    }

    /** The connection under them is shared, and stays open. */
    @SuppressWarnings("unchecked") // Spring's connections speak in byte arrays.
    private static RedisScriptingAsyncCommands<byte[], byte[]> commandsOf(LettuceConnectionFactory connections) {
        try (RedisConnection connection = connections.getConnection()) {
            return (RedisScriptingAsyncCommands<byte[], byte[]>) connection.getNativeConnection();
        }
    }

    private static Row await(LettuceConnectionFactory connections, RedisFuture<List<Object>> reply) {
        try {
            return new Row(LettuceFutures.awaitOrCancel(reply, connections.getTimeout(), TimeUnit.MILLISECONDS));
        } catch (RedisException e) {
            throw requireNonNull(connections.translateExceptionIfPossible(e));
        }
    }

    private static byte[][] binary(List<?> values) {
        return values.stream()
                .map(value ->
                        value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8))
                .toArray(byte[][]::new);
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
