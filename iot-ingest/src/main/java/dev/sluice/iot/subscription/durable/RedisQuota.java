package dev.sluice.iot.subscription.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.QuotaSettings;
import dev.sluice.core.quota.Quotas;
import dev.sluice.core.quota.TenantQuota;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisMemory;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** The quota of Redis for a tenant's subscriptions. Pipeline nodes measure what they take, and api nodes read that. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class RedisQuota implements TenantQuota {
    private static final RedisScript<?> REPORT = Lua.script("iot/subscription/durable/usage");
    private static final long BY_DEFAULT = 256 << 20;

    private final Lua lua;
    private final String key;
    private final Quotas quotas;
    private final QuotaSettings defaults;
    private final RedisMemory redis;
    private volatile Map<String, byte[]> reported = Map.of();

    RedisQuota(Lua lua, KeyPrefix stage, Quotas quotas, QuotaSettings defaults, RedisMemory redis) {
        this.lua = lua;
        this.key = stage.key("usage", "redis-bytes");
        this.quotas = quotas;
        this.defaults = defaults;
        this.redis = redis;
    }

    /** Streams give way to the archive well before this, so it refuses only what can't be moved there. */
    public void admit(TenantId tenant) {
        if (usedBy(tenant) > limitOf(tenant)) {
            throw Quotas.exceeded(
                            limitOf(tenant) + " bytes of Redis",
                            "Send these again later. If that doesn't help, discard dead letters.")
                    .retryAfter(Duration.ofSeconds(2));
        }
    }

    @Override
    public QuotaKind kind() {
        return QuotaKind.REDIS_BYTES;
    }

    @Override
    public long limitOf(TenantId tenant) {
        DataSize stated = defaults.redisBytes();
        return quotas.limit(
                tenant, kind(), stated != null ? stated.toBytes() : Math.min(BY_DEFAULT, redis.capacity() / 4));
    }

    @Override
    public long usedBy(TenantId tenant) {
        byte[] bytes = reported.get(Long.toString(tenant.value()));
        return bytes == null ? 0 : Long.parseLong(new String(bytes, UTF_8));
    }

    void report(Map<TenantId, Long> used) {
        var arguments = new ArrayList<Long>();
        used.forEach((tenant, bytes) -> Collections.addAll(arguments, tenant.value(), bytes));
        lua.run(REPORT, List.of(key), arguments);
    }

    @Bean
    @ConditionalOnRole(Role.API)
    Loop redisUsageReading() {
        return Loop.every(
                "redis-usage",
                Duration.ofSeconds(1),
                () -> reported = lua.redis().<String, byte[]>opsForHash().entries(key));
    }
}
