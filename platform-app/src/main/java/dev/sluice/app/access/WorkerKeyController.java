package dev.sluice.app.access;

import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.pull.PullActions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Pull workers")
@RestController
@RequestMapping("/api/v1/admin/actions/{name}/keys")
@ConditionalOnRole(Role.API)
class WorkerKeyController {

    private final Actions actions;
    private final MachineKeys keys;

    WorkerKeyController(Actions actions, MachineKeys keys) {
        this.actions = actions;
        this.keys = keys;
    }

    @Operation(summary = "Make a key for an action's workers. It is shown once")
    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    MachineKeys.SiteKey createWorkerKey(
            @PathVariable String name, @RequestBody(required = false) MachineKeys.@Nullable SiteKeyRequest request) {
        if (actions.find(name)
                .filter(action -> action.handler().type().equals(PullActions.TYPE))
                .isEmpty()) {
            throw Problem.notFound("pull action", name);
        }
        return keys.create(MachineKeys.Kind.WORKER, name, request);
    }

    @Operation(summary = "List the keys of an action's workers")
    @GetMapping
    Page<MachineKeys.SiteKey> listWorkerKeys(@PathVariable String name, PageRequest page) {
        return keys.list(MachineKeys.Kind.WORKER, name, page);
    }

    @Operation(summary = "Revoke a worker key")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeWorkerKey(@PathVariable String name, @PathVariable UUID id) {
        keys.revoke(MachineKeys.Kind.WORKER, name, id);
    }
}
