package dev.sluice.app.access;

import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.driver.polling.PollingSettings;
import dev.sluice.iot.edge.uplink.Sites;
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

@Tag(name = "Sites")
@RestController
@RequestMapping("/api/v1/admin/sites")
@ConditionalOnRole(Role.API)
class SiteController {
    private final Sites sites;
    private final MachineKeys keys;

    SiteController(Sites sites, MachineKeys keys) {
        this.sites = sites;
        this.keys = keys;
    }

    @Operation(summary = "List sites, with the state of their pollers and edges")
    @GetMapping
    Page<Sites.SiteState> listSites(PageRequest page) {
        return page.slice(sites.all(), Sites.SiteState::name);
    }

    @Operation(summary = "Make a key for a site's edges. It is shown once")
    @PostMapping("/{site}/keys")
    @ResponseStatus(HttpStatus.CREATED)
    MachineKeys.SiteKey createSiteKey(
            @PathVariable String site, @RequestBody(required = false) MachineKeys.@Nullable SiteKeyRequest request) {
        if (!site.matches(PollingSettings.SITE)) {
            throw Problem.invalid(
                    "site", Problem.quote(site) + " must be 1 to 64 letters, digits, dots, dashes or underscores.");
        }
        return keys.create(MachineKeys.Kind.SITE, site, request);
    }

    @Operation(summary = "List a site's keys")
    @GetMapping("/{site}/keys")
    Page<MachineKeys.SiteKey> listSiteKeys(@PathVariable String site, PageRequest page) {
        return keys.list(MachineKeys.Kind.SITE, site, page);
    }

    @Operation(summary = "Revoke a site's key")
    @DeleteMapping("/{site}/keys/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeSiteKey(@PathVariable String site, @PathVariable UUID id) {
        keys.revoke(MachineKeys.Kind.SITE, site, id);
    }
}
