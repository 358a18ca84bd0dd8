package dev.sluice.bulk.execution;

import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import java.util.List;
import java.util.Objects;
import org.springframework.batch.core.BatchStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1")
class ExecutionController {

    private final Executions executions;
    private final TaskGroups groups;
    private final Tenants tenants;

    ExecutionController(Executions executions, TaskGroups groups, Tenants tenants) {
        this.executions = executions;
        this.groups = groups;
        this.tenants = tenants;
    }

    @Operation(summary = "List a group's Spring Batch executions, oldest first", tags = "Task groups")
    @GetMapping({"/task-groups/{id}/executions", "/admin/task-groups/{id}/executions"})
    Page<Execution> ofGroup(Caller caller, @PathVariable String id, PageRequest page) {
        return executions.ofGroup(groups.require(caller, id).key(), page);
    }

    @Operation(summary = "List all Spring Batch executions, newest first", tags = "Bulk administration")
    @GetMapping("/admin/executions")
    Page<Execution> search(
            Caller caller,
            @RequestParam(defaultValue = "") List<BatchStatus> status,
            @RequestParam(defaultValue = "") String tenant,
            PageRequest page) {
        Long tenantId = tenant.isBlank()
                ? caller.tenantIdOrNull()
                : Long.valueOf(tenants.require(tenant).id().value());
        return executions.search(
                tenantId,
                status.stream().filter(Objects::nonNull).map(BatchStatus::name).toList(),
                page);
    }
}
