package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.DryRun;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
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
@RequestMapping("/api/v1")
class ActionController {

    private static final String ADMINISTRATION = "Bulk administration";

    record UsableAction(String name, String type) {}

    private final Actions actions;

    ActionController(Actions actions) {
        this.actions = actions;
    }

    @Operation(summary = "List the actions that the tenant may use", tags = "Task groups")
    @GetMapping("/actions")
    Page<UsableAction> usable(Caller caller, PageRequest page) {
        List<UsableAction> usable = actions.fresh().stream()
                .filter(action -> caller.tenantFilter().map(action::isOpenTo).orElse(true))
                .map(action -> new UsableAction(action.name(), action.handler().type()))
                .toList();
        return page.slice(usable, UsableAction::name);
    }

    @Operation(summary = "Register or edit an action", tags = ADMINISTRATION)
    @PutMapping("/admin/actions/{name}")
    Registration put(
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody Registration registration,
            HttpServletResponse response) {
        if (dryRun) {
            Actions.Trial trial = actions.tryOut(Names.check("name", name), registration);
            response.setHeader(DryRun.CHANGES_SECRETS, Boolean.toString(trial.changesSecrets()));
            return trial.shown();
        }
        actions.put(Names.check("name", name), registration);
        return get(name);
    }

    @Operation(summary = "Read a registered action", tags = ADMINISTRATION)
    @GetMapping("/admin/actions/{name}")
    Registration get(@PathVariable String name) {
        return actions.registrations().stream()
                .filter(registration -> name.equals(registration.name()))
                .findAny()
                .orElseThrow(() -> Problem.notFound("registered action", name));
    }

    @Operation(summary = "List the registered actions", tags = ADMINISTRATION)
    @GetMapping("/admin/actions")
    Page<Registration> list(PageRequest page) {
        return page.slice(actions.registrations(), registration -> requireNonNull(registration.name()));
    }

    @Operation(summary = "Delete an action whose groups have all ended", tags = ADMINISTRATION)
    @DeleteMapping("/admin/actions/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable String name) {
        actions.delete(requireNonNull(get(name).name()));
    }
}
