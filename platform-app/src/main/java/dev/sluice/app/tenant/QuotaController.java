package dev.sluice.app.tenant;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.Quotas;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
@Tag(name = "Tenants")
class QuotaController {
    /** Stays exact in JavaScript and Lua. */
    private static final long HIGHEST = 1L << 50;

    /** Null stands for the default. */
    record QuotaLimits(
            @Nullable Long points,
            @Nullable Long redisBytes,
            @Nullable Long openUploads,
            @Nullable Long valuesPerSecond,
            @Nullable Long pendingItems) {}

    record TenantUsage(
            String tenant,
            Usage.QuotaUse points,
            Usage.QuotaUse redisBytes,
            Usage.QuotaUse openUploads,
            Usage.QuotaUse valuesPerSecond,
            Usage.QuotaUse pendingItems) {}

    private final Tenants tenants;
    private final Quotas quotas;
    private final Usage usage;

    QuotaController(Tenants tenants, Quotas quotas, Usage usage) {
        this.tenants = tenants;
        this.quotas = quotas;
        this.usage = usage;
    }

    @PutMapping("/admin/tenants/{name}/quotas")
    @Operation(summary = "Replace a tenant's quotas. One that is left out has its default")
    QuotaLimits putQuotas(@PathVariable String name, @RequestBody QuotaLimits body) {
        Map<QuotaKind, Long> limits = new EnumMap<>(QuotaKind.class);
        add(limits, QuotaKind.POINTS, "points", body.points());
        add(limits, QuotaKind.REDIS_BYTES, "redisBytes", body.redisBytes());
        add(limits, QuotaKind.OPEN_UPLOADS, "openUploads", body.openUploads());
        add(limits, QuotaKind.VALUES_PER_SECOND, "valuesPerSecond", body.valuesPerSecond());
        add(limits, QuotaKind.PENDING_ITEMS, "pendingItems", body.pendingItems());
        quotas.replace(tenants.require(name).id(), limits);
        return getQuotas(name);
    }

    @GetMapping("/admin/tenants/{name}/quotas")
    @Operation(summary = "Get the quotas that were set for a tenant")
    QuotaLimits getQuotas(@PathVariable String name) {
        Map<QuotaKind, Long> set = quotas.setFor(tenants.require(name).id());
        return new QuotaLimits(
                set.get(QuotaKind.POINTS),
                set.get(QuotaKind.REDIS_BYTES),
                set.get(QuotaKind.OPEN_UPLOADS),
                set.get(QuotaKind.VALUES_PER_SECOND),
                set.get(QuotaKind.PENDING_ITEMS));
    }

    @GetMapping("/usage")
    @Operation(summary = "List what each tenant uses of its quotas")
    Page<TenantUsage> listUsage(Caller caller, PageRequest page) {
        Collection<Tenant> visible =
                caller.tenantFilter().<Collection<Tenant>>map(List::of).orElseGet(tenants::all);
        return page.slice(visible, Tenant::name)
                .map(tenant -> new TenantUsage(
                        tenant.name(),
                        usage.of(tenant, QuotaKind.POINTS),
                        usage.of(tenant, QuotaKind.REDIS_BYTES),
                        usage.of(tenant, QuotaKind.OPEN_UPLOADS),
                        usage.of(tenant, QuotaKind.VALUES_PER_SECOND),
                        usage.of(tenant, QuotaKind.PENDING_ITEMS)));
    }

    private static void add(Map<QuotaKind, Long> limits, QuotaKind kind, String field, @Nullable Long most) {
        if (most == null) {
            return;
        }
        if (most < 0 || most > HIGHEST) {
            throw Problem.invalid(field, most + " is outside 0 to " + HIGHEST + ".");
        }
        limits.put(kind, most);
    }
}
