package dev.sluice.app.tenant;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.metrics.Gauges;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.TenantQuota;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Gathers what tenants use of their quotas, for the API and for Prometheus. */
@Component
@ConditionalOnRole(Role.API)
class Usage {
    record QuotaUse(long used, long limit) {}

    private record Row(Tenant tenant, QuotaKind kind, QuotaUse use) {}

    private final Map<QuotaKind, TenantQuota> quotas;

    Usage(List<TenantQuota> quotas) {
        this.quotas = quotas.stream().collect(Collectors.toMap(TenantQuota::kind, quota -> quota));
    }

    QuotaUse of(Tenant tenant, QuotaKind kind) {
        TenantQuota quota = requireNonNull(quotas.get(kind));
        return new QuotaUse(quota.usedBy(tenant.id()), quota.limitOf(tenant.id()));
    }

    @Bean
    Loop usageGauges(MeterRegistry meters, Tenants tenants) {
        return new Gauges<Row>(meters, row -> Tags.of("tenant", row.tenant().name(), "quota", WireNames.of(row.kind())))
                .add("sluice.tenant.usage", row -> row.use().used())
                .add("sluice.tenant.quota", row -> row.use().limit())
                .refreshedFrom(
                        "usage-gauges",
                        Duration.ofSeconds(15),
                        () -> tenants.all().stream()
                                .flatMap(tenant -> Stream.of(QuotaKind.values())
                                        .map(kind -> new Row(tenant, kind, of(tenant, kind))))
                                .toList());
    }
}
