package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.QuotaSettings;
import dev.sluice.core.quota.Quotas;
import dev.sluice.core.quota.TenantQuota;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** The quota of pushed values a second. Redis keeps the count, so it holds across api nodes. */
@Component
@ConditionalOnRole(Role.API)
class ValueRate implements TenantQuota {
    private static final RedisScript<?> RATE = Lua.script("iot/pipeline/push/rate");
    private static final int BURST_SECONDS = 5;
    private static final Duration COUNT_EVERY = Duration.ofMillis(200);

    private final Lua lua;
    private final KeyPrefix stage;
    private final Quotas quotas;
    private final long byDefault;
    private final Advances advances = new Advances();

    ValueRate(Lua lua, KeyPrefix stage, Quotas quotas, QuotaSettings defaults) {
        this.lua = lua;
        this.stage = stage;
        this.quotas = quotas;
        this.byDefault = defaults.valuesPerSecond();
    }

    void admit(TenantId tenant, long values) {
        if (advances.take(tenant, limitOf(tenant), values)) {
            return;
        }
        long waitMillis = count(tenant, values).number(0);
        if (waitMillis > 0) {
            throw Quotas.exceeded(
                            limitOf(tenant) + " values a second",
                            "A value counts once for each durable subscription that covers it. Send these again later.")
                    .retryAfter(Duration.ofMillis(waitMillis + 999));
        }
    }

    @Override
    public QuotaKind kind() {
        return QuotaKind.VALUES_PER_SECOND;
    }

    @Override
    public long limitOf(TenantId tenant) {
        return quotas.limit(tenant, kind(), byDefault);
    }

    @Override
    public long usedBy(TenantId tenant) {
        return count(tenant, 0).number(1);
    }

    @Bean
    @ConditionalOnRole(Role.API)
    Loop valueCounting() {
        return Loop.every(
                "value-rate", COUNT_EVERY, () -> Loop.forEach(advances.withdrawUnused(), tenant -> count(tenant, 0)));
    }

    private Lua.Row count(TenantId tenant, long values) {
        long limit = limitOf(tenant);
        Lua.Row reply = lua.run(
                RATE,
                List.of(stage.key("usage", "values", tenant.value())),
                List.of(limit, BURST_SECONDS, values, advances.settle(tenant)));
        advances.grant(tenant, limit, reply.number(2));
        return reply;
    }
}
