package dev.sluice.bulk.limit;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.LuaFiles;
import dev.sluice.core.wire.WireFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Exchanges requests for permits with each scope's key in Redis. */
@Component
public class Permits {

    private static final RedisScript<String> SCRIPT = LuaFiles.script(String.class, "bulk/limit/permits");
    private static final JsonMapper JSON = WireFormat.mapper();

    private final StringRedisTemplate redis;
    private final KeyPrefix stage;
    private final TargetPauses pauses;
    private final Set<ResourcePermits> holders = ConcurrentHashMap.newKeySet();

    public Permits(StringRedisTemplate redis, KeyPrefix stage, TargetPauses pauses) {
        this.pauses = pauses;
        this.redis = redis;
        this.stage = stage;
    }

    /** {@code wake} runs when there may be permits to collect. */
    public ResourcePermits open(LimitScope scope, int partition, Runnable wake) {
        ResourcePermits holder = new ResourcePermits(this, scope, partition, wake);
        holders.add(holder);
        return holder;
    }

    void close(ResourcePermits holder) {
        holders.remove(holder);
    }

    PermitGrant exchange(ResourcePermits asking, PermitRequest request) {
        String key = asking.scope().redisKey(stage);
        PermitGrant grant = JSON.readValue(
                redis.execute(SCRIPT, List.of(key), JSON.writeValueAsString(request)), PermitGrant.class);
        if (grant.pausedUntil() > 0 && grant.pausedUntil() != asking.knownPause()) {
            pauses.note(asking.scope(), grant.pausedUntil());
        }
        // Partitions on other nodes learn of this when they next ask.
        if (grant.othersGranted() || request.pauseMillis() > 0) {
            holders.stream()
                    .filter(holder -> holder.scope().equals(asking.scope()) && !holder.equals(asking))
                    .forEach(ResourcePermits::nudge);
        }
        return grant;
    }
}
