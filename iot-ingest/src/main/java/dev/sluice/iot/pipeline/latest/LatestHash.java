package dev.sluice.iot.pipeline.latest;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ShardWentBack;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** One Redis hash per shard, from point id to newest sample. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class LatestHash {

    private static final RedisScript<?> OFFER = Lua.script(Lua.STREAMS, "iot/pipeline/latest/offer");
    private static final int VERSION = 1;
    /** Present once the mirror's values have been added, so it goes when the hash is lost. */
    private static final String COMPLETE = "complete";

    private static final String REFILLING = "refilling";
    /** Keeps each call short, and within the arguments that Lua can unpack. */
    private static final int POINTS_PER_CALL = 1000;

    record Held(Map<PointId, Sample> samples, boolean complete) {}

    private final Lua lua;
    private final KeyPrefix stage;

    LatestHash(Lua lua, KeyPrefix stage) {
        this.lua = lua;
        this.stage = stage;
    }

    /** Stores each sample that is newer than the one held. */
    public void offer(Shard shard, Map<PointId, Sample> samples) {
        var calls = new ArrayList<Lua.Call>();
        for (var chunk : chunks(List.copyOf(samples.entrySet()))) {
            var packed = new ByteSink();
            for (Map.Entry<PointId, Sample> point : chunk) {
                double at = (double) point.getValue().at();
                var sample = new ByteSink().octet(VERSION).float64(at);
                SampleCodec.write(sample, point.getValue());
                packed.text(field(point.getKey()))
                        .float64(at)
                        .int32(sample.size())
                        .append(sample);
            }
            calls.add(lua.start(Lua.Lane.ROUTING, OFFER, List.of(key(shard)), List.of(packed.toArray())));
        }
        calls.forEach(Lua.Call::reply);
    }

    /** The mark is read with the values, since the hash may be lost or refilled between two commands. */
    Held read(Shard shard, List<PointId> points) {
        var samples = new HashMap<PointId, Sample>();
        boolean complete = true;
        for (List<PointId> chunk : chunks(points)) {
            List<String> fields = Stream.concat(chunk.stream().map(LatestHash::field), Stream.of(COMPLETE))
                    .toList();
            List<byte[]> held = hash().multiGet(key(shard), fields);
            complete &= held.get(chunk.size()) != null;
            for (int i = 0; i < chunk.size(); i++) {
                if (held.get(i) != null) {
                    var in = new ByteSource(held.get(i));
                    in.expectVersion(VERSION, "a latest value");
                    samples.put(chunk.get(i), SampleCodec.read(in, (long) in.float64()));
                }
            }
        }
        return new Held(samples, complete);
    }

    List<PointId> points(Shard shard) {
        return hash().keys(key(shard)).stream()
                .filter(field -> Character.isDigit(field.charAt(0)))
                .map(field -> new PointId(Long.parseLong(field)))
                .toList();
    }

    public void forget(Shard shard, List<PointId> points) {
        chunks(points)
                .forEach(chunk -> hash().delete(
                                key(shard),
                                chunk.stream().map(LatestHash::field).toArray()));
    }

    boolean isComplete(Shard shard) {
        return hash().hasKey(key(shard), COMPLETE);
    }

    /** The hash has lost its newest values too, so readers must also ask the mirror until it is refilled. */
    @EventListener
    void distrust(ShardWentBack event) {
        hash().delete(key(event.shard()), COMPLETE, REFILLING);
    }

    /** Runs {@code refill}, and marks the hash complete unless it was lost again meanwhile. */
    void complete(Shard shard, Runnable refill) {
        hash().put(key(shard), REFILLING, new byte[0]);
        refill.run();
        if (hash().delete(key(shard), REFILLING) == 1) {
            hash().put(key(shard), COMPLETE, new byte[0]);
        }
    }

    static <T> List<List<T>> chunks(List<T> all) {
        return IntStream.iterate(0, start -> start < all.size(), start -> start + POINTS_PER_CALL)
                .mapToObj(start -> all.subList(start, Math.min(start + POINTS_PER_CALL, all.size())))
                .toList();
    }

    private HashOperations<String, String, byte[]> hash() {
        return lua.redis().opsForHash();
    }

    private String key(Shard shard) {
        return shard.key(stage, "latest");
    }

    private static String field(PointId point) {
        return Long.toString(point.value());
    }
}
