package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.secret.SecretBox;
import dev.sluice.core.wire.WireFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The tables of registrations and of tenants' credentials. Both are encrypted whole, since any field may hold a secret. */
@Component
class StoredActions {
    static final String TOPIC = "bulk-actions";
    private static final JsonMapper JSON = WireFormat.mapper();

    /** An action's rows, still encrypted. */
    record Sealed(String registration, Map<TenantId, String> credentials) {}

    private final JdbcClient jdbc;
    private final SecretBox box;
    private final ConfigVersions versions;

    StoredActions(JdbcClient jdbc, SecretBox box, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.box = box;
        this.versions = versions;
    }

    static Map<String, Sealed> readAll(JdbcClient snapshot) {
        Map<String, Sealed> all = new HashMap<>();
        snapshot.sql("SELECT name, registration FROM bulk_actions").query(row -> {
            all.put(row.getString(1), new Sealed(row.getString(2), new HashMap<>()));
        });
        snapshot.sql("SELECT action, tenant_id, credentials FROM action_credentials")
                .query(row -> {
                    requireNonNull(all.get(row.getString(1)))
                            .credentials()
                            .put(new TenantId(row.getLong(2)), row.getString(3));
                });
        return all;
    }

    Registration registration(Sealed rows) {
        return Registration.parse(box.open(rows.registration()));
    }

    Map<TenantId, Credentials> credentials(Sealed rows) {
        return rows.credentials().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, own -> JSON.readValue(box.open(own.getValue()), Credentials.class)));
    }

    Optional<Registration> lock(String name) {
        return jdbc.sql("SELECT registration FROM bulk_actions WHERE name = ? FOR UPDATE")
                .param(name)
                .query((row, n) -> Registration.parse(box.open(row.getString(1))))
                .optional();
    }

    /** By name. */
    List<Registration> startingWith(String prefix) {
        return jdbc.sql("SELECT registration FROM bulk_actions WHERE starts_with(name, ?) ORDER BY name")
                .param(prefix)
                .query((row, n) -> Registration.parse(box.open(row.getString(1))))
                .list();
    }

    Optional<Registration> find(String name) {
        return jdbc.sql("SELECT registration FROM bulk_actions WHERE name = ?")
                .param(name)
                .query((row, n) -> Registration.parse(box.open(row.getString(1))))
                .optional();
    }

    /** Of that tenant alone. */
    Map<TenantId, Credentials> credentials(String action, TenantId tenant) {
        return jdbc.sql("SELECT credentials FROM action_credentials WHERE action = ? AND tenant_id = ?")
                .params(action, tenant.value())
                .query((row, n) -> Map.of(tenant, JSON.readValue(box.open(row.getString(1)), Credentials.class)))
                .optional()
                .orElse(Map.of());
    }

    void delete(String name) {
        jdbc.sql("DELETE FROM bulk_actions WHERE name = ?").param(name).update();
    }

    List<Registration> lockAll() {
        return jdbc.sql("SELECT registration FROM bulk_actions ORDER BY name FOR UPDATE")
                .query((row, n) -> Registration.parse(box.open(row.getString(1))))
                .list();
    }

    void put(Registration registration) {
        jdbc.sql(
                        "INSERT INTO bulk_actions VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET registration = excluded.registration")
                .params(
                        requireNonNull(registration.name()),
                        box.seal(registration.fields().toString()))
                .update();
    }

    @Transactional
    void putCredentials(String action, TenantId tenant, Credentials credentials) {
        jdbc.sql("""
                INSERT INTO action_credentials SELECT name, ?, ? FROM bulk_actions WHERE name = ? FOR SHARE
                ON CONFLICT (action, tenant_id) DO UPDATE SET credentials = excluded.credentials""")
                .params(tenant.value(), box.seal(JSON.writeValueAsString(credentials)), action)
                .update();
        versions.bump(TOPIC);
    }

    @Transactional
    void deleteCredentials(String action, TenantId tenant) {
        jdbc.sql("DELETE FROM action_credentials WHERE action = ? AND tenant_id = ?")
                .params(action, tenant.value())
                .update();
        versions.bump(TOPIC);
    }
}
