package dev.sluice.bulk.retention;

import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@ConditionalOnRole(Role.API)
@Tag(name = "Task groups")
class GroupErasingController {
    private final TaskGroups groups;
    private final GroupErasing erasing;

    GroupErasingController(TaskGroups groups, GroupErasing erasing) {
        this.groups = groups;
        this.erasing = erasing;
    }

    @Operation(summary = "Erase an ended group, with its items and results")
    @DeleteMapping("/api/v1/task-groups/{id}")
    @Needs(Scope.SUBMIT)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void erase(Caller caller, @PathVariable String id) {
        erasing.erase(groups.require(caller, id).key());
    }
}
