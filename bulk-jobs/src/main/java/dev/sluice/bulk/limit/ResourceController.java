package dev.sluice.bulk.limit;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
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

    /** {@code resourceKey} is accepted so that a reply can be sent back; the path decides. */
    record ResourceLimits(
            @Nullable String resourceKey,
            @Nullable Double ratePerSecond,
            @Nullable Integer maxConcurrency,
            @Nullable Boolean paused,
            Resource.@Nullable PerTenant perTenant) {}

    private final Resources resources;
    private final Actions actions;

    ResourceController(Resources resources, Actions actions) {
        this.resources = resources;
        this.actions = actions;
    }

    @Operation(summary = "Set a resource's limits")
    @PutMapping("/{resourceKey}")
    Resource put(
            @PathVariable String resourceKey,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody ResourceLimits limits) {
        Resource resource = new Resource(
                Names.check("resourceKey", resourceKey),
                limits.ratePerSecond(),
                limits.maxConcurrency(),
                Boolean.TRUE.equals(limits.paused()),
                limits.perTenant());
        check("", resource);
        check("perTenant.", resource.ofEachTenant());
        if (dryRun) {
            return resource;
        }
        resources.put(resource);
        return get(resourceKey);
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

    @Operation(summary = "Delete a resource that no registered action loads")
    @DeleteMapping("/{resourceKey}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable String resourceKey) {
        Resource resource = get(resourceKey);
        for (Action action : actions.fresh()) {
            if (!action.builtIn() && action.resourceKey().equals(resourceKey)) {
                throw Problem.conflict("The action " + Problem.quote(action.name())
                        + " loads this resource. To lift the limits, PUT {} instead.");
            }
        }
        resources.delete(resource.resourceKey());
    }

    private static void check(String prefix, Resource limits) {
        Double rate = limits.ratePerSecond();
        if (rate != null && !(rate >= 0.001 && rate <= 1_000_000)) {
            throw Problem.invalid(
                    prefix + "ratePerSecond", rate + " is outside 0.001 to 1000000. To stop all calls, set paused.");
        }
        Integer concurrency = limits.maxConcurrency();
        if (concurrency != null && concurrency < 1) {
            throw Problem.invalid(
                    prefix + "maxConcurrency", concurrency + " is below 1. To stop all calls, set paused.");
        }
    }
}
