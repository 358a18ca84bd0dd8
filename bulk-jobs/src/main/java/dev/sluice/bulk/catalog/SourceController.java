package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.DryRun;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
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
@Tag(name = "Sources")
class SourceController {
    private final Sources sources;

    SourceController(Sources sources) {
        this.sources = sources;
    }

    @Operation(summary = "List the sources that the tenant may use, with their parameters")
    @GetMapping("/sources")
    Page<Sources.UsableSource> listUsableSources(Caller caller, PageRequest page) {
        return page.slice(sources.usable(caller.tenantFilter()), Sources.UsableSource::name);
    }

    @Operation(summary = "Register or edit a source")
    @PutMapping("/admin/sources/{name}")
    Registration putSource(
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody Registration registration,
            HttpServletResponse response) {
        Actions.Trial saved = sources.put(Names.check("name", name), registration, dryRun);
        if (dryRun) {
            response.setHeader(DryRun.CHANGES_SECRETS, Boolean.toString(saved.changesSecrets()));
        }
        return saved.shown();
    }

    @Operation(summary = "Read a source")
    @GetMapping("/admin/sources/{name}")
    Registration getSource(@PathVariable String name) {
        return sources.get(name);
    }

    @Operation(summary = "List the sources")
    @GetMapping("/admin/sources")
    Page<Registration> listSources(PageRequest page) {
        return page.slice(sources.registrations(), registration -> requireNonNull(registration.name()));
    }

    @Operation(summary = "Delete a source; groups that are loading from it pause")
    @DeleteMapping("/admin/sources/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteSource(@PathVariable String name) {
        sources.delete(name);
    }
}
