package dev.sluice.bulk.limit;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/admin")
@Tag(name = "Bulk administration")
class PauseController {
    /** {@code tenant} is null for a pause of all the tenants that are not apart. */
    record TargetPause(String resourceKey, @Nullable String tenant, Instant until) {}

    record Released(int count) {}

    private final TargetPauses pauses;
    private final Tenants tenants;
    private final ResourceUsers users;

    PauseController(TargetPauses pauses, Tenants tenants, ResourceUsers users) {
        this.pauses = pauses;
        this.tenants = tenants;
        this.users = users;
    }

    @Operation(summary = "List the pauses that targets have asked for")
    @GetMapping("/pauses")
    Page<TargetPause> listPauses(PageRequest page) {
        Map<TenantId, String> names = tenants.all().stream().collect(Collectors.toMap(Tenant::id, Tenant::name));
        List<TargetPause> all = pauses.all().stream()
                .filter(pause -> pause.scope().tenant().map(names::containsKey).orElse(true))
                .map(pause -> new TargetPause(
                        pause.scope().resourceKey(),
                        pause.scope().tenant().map(names::get).orElse(null),
                        pause.until()))
                .toList();
        return page.slice(all, pause -> pause.resourceKey() + "/" + requireNonNullElse(pause.tenant(), ""));
    }

    @Operation(summary = "End the pauses that a resource's target has asked for, or that of one tenant")
    @PostMapping("/resources/{resourceKey}/release")
    Released release(@PathVariable String resourceKey, @RequestParam(required = false) @Nullable String tenant) {
        users.known(resourceKey);
        Predicate<LimitScope> which = tenant == null
                ? scope -> scope.resourceKey().equals(resourceKey)
                : LimitScope.ofTenants(resourceKey, tenants.require(tenant).id())::equals;
        return new Released(pauses.release(which).size());
    }
}
