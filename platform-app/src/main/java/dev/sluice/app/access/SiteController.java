package dev.sluice.app.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.driver.polling.PollingSettings;
import dev.sluice.iot.edge.uplink.Sites;
import dev.sluice.local.Secrets;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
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
    /** No tenant's key starts so, since the rest of one holds no dot. */
    static final String KEY_PREFIX = "sluice_site.";

    record SiteKeyRequest(@Nullable String name) {}

    /** {@code key} is present only in the reply that creates it. */
    record SiteKey(
            UUID id,
            @Nullable String name,
            Instant createdAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String key) {}

    private final Sites sites;
    private final JdbcClient jdbc;
    private final ConfigVersions versions;

    SiteController(Sites sites, JdbcClient jdbc, ConfigVersions versions) {
        this.sites = sites;
        this.jdbc = jdbc;
        this.versions = versions;
    }

    @Operation(summary = "List sites, with the state of their pollers and edges")
    @GetMapping
    Page<Sites.SiteState> listSites(PageRequest page) {
        return page.slice(sites.all(), Sites.SiteState::name);
    }

    @Operation(summary = "Make a key for a site's edges. It is shown once")
    @PostMapping("/{site}/keys")
    @ResponseStatus(HttpStatus.CREATED)
    @Transactional
    SiteKey createSiteKey(@PathVariable String site, @RequestBody(required = false) @Nullable SiteKeyRequest request) {
        if (!site.matches(PollingSettings.SITE)) {
            throw Problem.invalid(
                    "site", Problem.quote(site) + " must be 1 to 64 letters, digits, dots, dashes or underscores.");
        }
        String name = request == null || request.name() == null ? null : Names.check("name", request.name());
        String secret = KEY_PREFIX + Secrets.random();
        SiteKey key = jdbc.sql("INSERT INTO site_keys (site, sha256, name) VALUES (?, ?, ?) RETURNING *")
                .params(site, Digests.of(secret))
                .param(name)
                .query((row, n) -> read(row, secret))
                .single();
        versions.bump(Callers.TOPIC);
        return key;
    }

    @Operation(summary = "List a site's keys")
    @GetMapping("/{site}/keys")
    Page<SiteKey> listSiteKeys(@PathVariable String site, PageRequest page) {
        List<SiteKey> keys = jdbc.sql("SELECT * FROM site_keys WHERE site = ?")
                .param(site)
                .query((row, n) -> read(row, null))
                .list();
        return page.slice(keys, key -> key.createdAt().toEpochMilli() + " " + key.id());
    }

    @Operation(summary = "Revoke a site's key")
    @DeleteMapping("/{site}/keys/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Transactional
    void revokeSiteKey(@PathVariable String site, @PathVariable UUID id) {
        if (jdbc.sql("DELETE FROM site_keys WHERE site = ? AND id = ?")
                        .params(site, id)
                        .update()
                == 0) {
            throw Problem.notFound("key", id);
        }
        versions.bump(Callers.TOPIC);
    }

    private static SiteKey read(ResultSet row, @Nullable String secret) throws SQLException {
        return new SiteKey(
                row.getObject("id", UUID.class),
                row.getString("name"),
                row.getTimestamp("created_at").toInstant().truncatedTo(ChronoUnit.MILLIS),
                secret);
    }
}
