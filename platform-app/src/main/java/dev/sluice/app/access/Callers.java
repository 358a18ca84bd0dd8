package dev.sluice.app.access;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.catalog.Actions;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Turns keys and session tokens into callers, from a cache, so that it works while PostgreSQL is away. */
@Component
class Callers {
    static final String TOPIC = "credentials";

    record Key(UUID id, Tenant tenant, Set<Scope> scopes, Map<String, String> labels) {}

    private record Session(
            @Nullable UUID keyId,
            @Nullable String adminSeal,
            @Nullable String email,
            Instant expiresAt) {}

    private record Index(
            Map<String, Key> keysByDigest,
            Map<UUID, Key> keysById,
            Map<String, Session> sessions,
            Map<String, Caller> machinesByDigest,
            Map<String, Person> people) {}

    private final String adminKey;
    private final Tenants tenants;
    private final ReloadingCache<Index> cache;

    Callers(@Value("${sluice.admin-key:}") String adminKey, Tenants tenants, ConfigVersions versions) {
        this.adminKey = adminKey;
        this.tenants = tenants;
        this.cache = versions.cache(Set.of(TOPIC, Tenants.TOPIC, Actions.TOPIC), (jdbc, changes) -> load(jdbc));
    }

    Caller ofKey(String secret, @Nullable String tenantName) {
        if (isAdminKey(secret)) {
            return admin(tenantName);
        }
        if (secret.startsWith(MachineKeys.Kind.SITE.prefix) || secret.startsWith(MachineKeys.Kind.WORKER.prefix)) {
            String digest = Digests.of(secret);
            return cache.find(index -> index.machinesByDigest().get(digest)).orElseThrow(Callers::unknown);
        }
        return caller(key(secret), tenantName);
    }

    Optional<Caller> ofSession(String token, @Nullable String tenantName) {
        return session(token).flatMap(session -> {
            if (session.email() != null) {
                return person(session.email()).map(person -> caller(person, token, tenantName));
            }
            if (session.adminSeal() != null) {
                return Optional.of(session.adminSeal())
                        .filter(adminSeal(token)::equals)
                        .map(seal -> admin(tenantName));
            }
            return Optional.ofNullable(cache.get().keysById().get(session.keyId()))
                    .map(key -> caller(key, tenantName));
        });
    }

    /** Empty unless the session is a person's. */
    Optional<Person> personOf(String token) {
        return session(token).map(Session::email).flatMap(this::person);
    }

    /** Empty for someone who has been granted nothing. */
    Optional<Person> person(String email) {
        return cache.find(index -> index.people().get(email)).filter(Person::hasAccess);
    }

    boolean isAdminKey(String secret) {
        return !adminKey.isBlank() && Digests.same(secret, adminKey);
    }

    /** Ties a session to the admin key, so that a new key ends it, without storing anything that the key could be guessed from. */
    String adminSeal(String token) {
        return Digests.of(token + adminKey);
    }

    Key key(String secret) {
        String digest = Digests.of(secret);
        return cache.find(index -> index.keysByDigest().get(digest)).orElseThrow(Callers::unknown);
    }

    private static Problem unknown() {
        return Problem.of(401, "unauthorized", "This key is unknown or has been revoked.");
    }

    private Optional<Session> session(String token) {
        String digest = Digests.of(token);
        return cache.find(index -> index.sessions().get(digest))
                .filter(session -> session.expiresAt().isAfter(InstallationTime.now()));
    }

    /** A stream that is open ends with the session, or with any change to the grants. */
    private Caller caller(Person person, String token, @Nullable String tenantName) {
        BooleanSupplier active = () -> personOf(token).filter(person::equals).isPresent();
        if (person.admin()) {
            return Caller.person(
                    person.email(),
                    true,
                    tenantName == null ? null : tenants.require(tenantName),
                    EnumSet.allOf(Scope.class),
                    active);
        }
        String name = requireNonNullElse(tenantName, person.tenants().firstKey());
        Set<Scope> scopes =
                Optional.ofNullable(person.tenants().get(name)).orElseThrow(() -> Problem.notFound("tenant", name));
        return Caller.person(person.email(), false, tenants.require(name), scopes, active)
                .limitedTo(person.labels());
    }

    private Caller admin(@Nullable String tenantName) {
        return Caller.admin(tenantName == null ? null : tenants.require(tenantName));
    }

    private Caller caller(Key key, @Nullable String tenantName) {
        Caller caller = Caller.key(
                        key.id(),
                        key.tenant(),
                        key.scopes(),
                        () -> cache.get().keysById().containsKey(key.id()))
                .limitedTo(key.labels());
        if (tenantName != null && !tenantName.equals(key.tenant().name())) {
            caller.requireAdmin("Acting for another tenant");
        }
        return caller;
    }

    private Index load(JdbcClient jdbc) {
        Index index = new Index(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashMap<>(), Person.all(jdbc));
        jdbc.sql("SELECT sha256, id, site FROM site_keys").query(row -> {
            index.machinesByDigest()
                    .put(row.getString(1), Caller.ofSite(row.getObject(2, UUID.class), row.getString(3)));
        });
        jdbc.sql("SELECT sha256, id, action FROM action_keys").query(row -> {
            String digest = row.getString(1);
            index.machinesByDigest()
                    .put(
                            digest,
                            Caller.ofWorker(
                                    row.getObject(2, UUID.class),
                                    row.getString(3),
                                    () -> cache.get().machinesByDigest().containsKey(digest)));
        });
        jdbc.sql(
                        "SELECT k.id, t.id, t.name, k.scopes, k.sha256, k.labels FROM api_keys k JOIN tenants t ON t.id = k.tenant_id")
                .query(row -> {
                    Key key = new Key(
                            row.getObject(1, UUID.class),
                            new Tenant(new TenantId(row.getLong(2)), row.getString(3)),
                            ApiKeys.scopes(row.getArray(4)),
                            Labels.fromJson(row.getString(6)));
                    index.keysByDigest().put(row.getString(5), key);
                    index.keysById().put(key.id(), key);
                });
        jdbc.sql("SELECT sha256, key_id, admin_seal, expires_at, email FROM console_sessions WHERE expires_at > now()")
                .query(row -> {
                    index.sessions()
                            .put(
                                    row.getString(1),
                                    new Session(
                                            row.getObject(2, UUID.class),
                                            row.getString(3),
                                            row.getString(5),
                                            row.getTimestamp(4).toInstant()));
                });
        return index;
    }
}
