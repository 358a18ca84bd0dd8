package dev.sluice.bulk.limit;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/admin/resources")
@Tag(name = "Bulk administration")
class ResourceController {

    record TenantLimits(String tenant, Resource.PerTenant limits) {}

    private final Resources resources;
    private final ResourceUsers users;
    private final Tenants tenants;

    ResourceController(Resources resources, ResourceUsers users, Tenants tenants) {
        this.resources = resources;
        this.users = users;
        this.tenants = tenants;
    }

    @Operation(
            summary =
                    "Set a resource's limits. Without paused it stays paused or running, and with only that it keeps its limits")
    @PutMapping("/{resourceKey}")
    Resource put(
            @PathVariable String resourceKey,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody ResourceLimits limits) {
        Resource resource = limits.over(resources
                .fresh()
                .getOrDefault(resourceKey, Resource.unlimited(Names.check("resourceKey", resourceKey))));
        resource.check();
        return dryRun ? resource : resources.change(resourceKey, limits::over);
    }

    @Operation(summary = "Start no more calls to a resource until it is resumed")
    @PostMapping("/{resourceKey}/pause")
    Resource pauseResource(@PathVariable String resourceKey) {
        return resources.change(users.known(resourceKey), stored -> stored.withPaused(true));
    }

    @Operation(summary = "Resume a paused resource")
    @PostMapping("/{resourceKey}/resume")
    Resource resumeResource(@PathVariable String resourceKey) {
        return resources.change(users.known(resourceKey), stored -> stored.withPaused(false));
    }

    @Operation(summary = "Read a resource's limits")
    @GetMapping("/{resourceKey}")
    Resource get(@PathVariable String resourceKey) {
        return Optional.ofNullable(resources.fresh().get(resourceKey))
                .orElseThrow(() -> Problem.notFound("resource", resourceKey));
    }

    @Operation(summary = "List the resources that have been given limits")
    @GetMapping
    Page<Resource> list(PageRequest page) {
        return page.slice(resources.fresh().values(), Resource::resourceKey);
    }

    @Operation(summary = "Delete a resource that no registered action or source loads")
    @DeleteMapping("/{resourceKey}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable String resourceKey) {
        Resource resource = get(resourceKey);
        users.anyRegistered(resourceKey).ifPresent(user -> {
            throw Problem.conflict(user + " loads this resource. To lift the limits, PUT {} instead.");
        });
        resources.delete(resource.resourceKey());
    }

    @Operation(summary = "Set one tenant's own limits, in place of those of perTenant")
    @PutMapping("/{resourceKey}/tenants/{tenant}")
    Resource.PerTenant putTenantLimits(
            @PathVariable String resourceKey, @PathVariable String tenant, @RequestBody Resource.PerTenant limits) {
        limits.check("");
        resources.setOwn(users.known(resourceKey), tenants.require(tenant).id(), limits);
        return limits;
    }

    @Operation(summary = "Read one tenant's own limits")
    @GetMapping("/{resourceKey}/tenants/{tenant}")
    Resource.PerTenant getTenantLimits(@PathVariable String resourceKey, @PathVariable String tenant) {
        return Optional.ofNullable(
                        get(resourceKey).own().get(tenants.require(tenant).id()))
                .orElseThrow(() -> Problem.notFound("limit of the tenant", tenant));
    }

    @Operation(summary = "List the tenants that have limits of their own")
    @GetMapping("/{resourceKey}/tenants")
    Page<TenantLimits> listTenantLimits(@PathVariable String resourceKey, PageRequest page) {
        Map<TenantId, Resource.PerTenant> own = get(resourceKey).own();
        return page.slice(
                tenants.all().stream()
                        .flatMap(one -> Stream.ofNullable(own.get(one.id()))
                                .map(limits -> new TenantLimits(one.name(), limits)))
                        .toList(),
                TenantLimits::tenant);
    }

    @Operation(summary = "Delete one tenant's own limits")
    @DeleteMapping("/{resourceKey}/tenants/{tenant}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteTenantLimits(@PathVariable String resourceKey, @PathVariable String tenant) {
        resources.setOwn(get(resourceKey).resourceKey(), tenants.require(tenant).id(), null);
    }
}
