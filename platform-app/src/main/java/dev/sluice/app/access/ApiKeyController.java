package dev.sluice.app.access;

import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

@RestController
@RequestMapping("/api/v1/admin/tenants/{name}/keys")
@ConditionalOnRole(Role.API)
@Tag(name = "Tenants")
class ApiKeyController {
    record NewKey(
            @Size(max = 128, message = "may have up to 128 characters") @Nullable
            String name,

            @Size(min = 1, message = "choose at least one") @Nullable
            Set<@NotNull(message = "must name a scope") Scope> scopes,

            @Nullable Map<String, String> labels) {}

    private final ApiKeys keys;
    private final Tenants tenants;

    ApiKeyController(ApiKeys keys, Tenants tenants) {
        this.keys = keys;
        this.tenants = tenants;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    @Operation(summary = "Make a key, which is shown once. It gets every scope but control unless scopes are named")
    ApiKeys.ApiKey createKey(@PathVariable String name, @RequestBody(required = false) @Valid @Nullable NewKey body) {
        NewKey wanted = Objects.requireNonNullElse(body, new NewKey(null, null, null));
        Map<String, String> labels = Labels.check("labels", wanted.labels());
        return keys.create(
                tenants.require(name),
                wanted.name(),
                Objects.requireNonNullElse(
                        wanted.scopes(),
                        labels.isEmpty() ? EnumSet.complementOf(EnumSet.of(Scope.CONTROL)) : ScopeCheck.LIMITED),
                labels);
    }

    @GetMapping
    @Operation(summary = "List a tenant's keys")
    Page<ApiKeys.ApiKey> listKeys(@PathVariable String name, PageRequest page) {
        return page.slice(keys.of(tenants.require(name)), key -> key.createdAt() + " " + key.id());
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Revoke a key, and end its sessions and event streams")
    void revokeKey(@PathVariable String name, @PathVariable UUID id) {
        keys.revoke(tenants.require(name), id);
    }
}
