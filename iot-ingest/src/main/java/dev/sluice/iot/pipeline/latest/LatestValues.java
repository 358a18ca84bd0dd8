package dev.sluice.iot.pipeline.latest;

import dev.sluice.core.problem.Outages;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.mirror.Mirror;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Answers "what is it now" from Redis, and from the mirror where Redis is away or has lost its data. */
@Component
@ConditionalOnRole(Role.API)
public class LatestValues {

    private final LatestHash hash;
    private final Mirror mirror;

    LatestValues(LatestHash hash, Mirror mirror) {
        this.hash = hash;
        this.mirror = mirror;
    }

    /** In the order given, without the points that have no value yet. */
    public List<Value> of(List<VisiblePoint> points) {
        Map<PointId, Sample> samples = samplesOf(points);
        return points.stream()
                .flatMap(point -> Stream.ofNullable(samples.get(point.id())).map(point::valueOf))
                .toList();
    }

    public Map<PointId, Sample> samplesOf(List<VisiblePoint> points) {
        Map<Shard, List<PointId>> byShard = points.stream()
                .collect(Collectors.groupingBy(
                        point -> Shard.of(point.device()), Collectors.mapping(VisiblePoint::id, Collectors.toList())));
        var samples = new HashMap<PointId, Sample>();
        var unsure = new ArrayList<PointId>();
        boolean redisAnswered = true;
        try {
            byShard.forEach((shard, ids) -> {
                LatestHash.Held held = hash.read(shard, ids);
                samples.putAll(held.samples());
                if (!held.complete()) {
                    unsure.addAll(ids);
                }
            });
        } catch (RuntimeException e) {
            rethrowUnlessOutage(e, true);
            redisAnswered = false;
            points.forEach(point -> unsure.add(point.id()));
        }
        try {
            if (!unsure.isEmpty()) {
                mirror.read(unsure)
                        .forEach((point, stored) -> samples.merge(point, stored, (held, first) -> first.orNewer(held)));
            }
        } catch (RuntimeException e) {
            rethrowUnlessOutage(e, redisAnswered);
        }
        return samples;
    }

    private static void rethrowUnlessOutage(RuntimeException failure, boolean otherSourceLeft) {
        if (!otherSourceLeft || Outages.dependency(failure).isEmpty()) {
            throw failure;
        }
    }
}
