package dev.sluice.app.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.local.Secrets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The keys of edges and of pull workers, which belong to a site or an action and to no tenant. */
@Component
@ConditionalOnRole(Role.API)
class MachineKeys {

    enum Kind {
        SITE("sluice_site.", "site_keys", "site"),
        WORKER("sluice_worker.", "action_keys", "action");

        /** No tenant's key starts so, since the rest of one holds no dot. */
        final String prefix;

        private final String table;
        private final String owner;

        Kind(String prefix, String table, String owner) {
            this.prefix = prefix;
            this.table = table;
            this.owner = owner;
        }
    }

    record SiteKeyRequest(@Nullable String name) {}

    /** Generated clients know it by this name. {@code key} is present only in the reply that creates it. */
    record SiteKey(
            UUID id,
            @Nullable String name,
            Instant createdAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String key) {}

    private final JdbcClient jdbc;
    private final ConfigVersions versions;

    MachineKeys(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
    }

    @Transactional
    SiteKey create(Kind kind, String owner, @Nullable SiteKeyRequest request) {
        String name = request == null || request.name() == null ? null : Names.check("name", request.name());
        String secret = kind.prefix + Secrets.random();
        SiteKey key = jdbc.sql("INSERT INTO " + kind.table + " (" + kind.owner
                        + ", sha256, name) VALUES (?, ?, ?) RETURNING *")
                .params(owner, Digests.of(secret))
                .param(name)
                .query((row, n) -> read(row, secret))
                .single();
        versions.bump(Callers.TOPIC);
        return key;
    }

    Page<SiteKey> list(Kind kind, String owner, PageRequest page) {
        List<SiteKey> keys = jdbc.sql("SELECT * FROM " + kind.table + " WHERE " + kind.owner + " = ?")
                .param(owner)
                .query((row, n) -> read(row, null))
                .list();
        return page.slice(keys, key -> key.createdAt().toEpochMilli() + " " + key.id());
    }

    @Transactional
    void revoke(Kind kind, String owner, UUID id) {
        if (jdbc.sql("DELETE FROM " + kind.table + " WHERE " + kind.owner + " = ? AND id = ?")
                        .params(owner, id)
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
