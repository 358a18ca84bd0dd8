package dev.sluice.core.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The holder of the key or the session on a request. Controllers take it as a parameter. */
public final class Caller {
    /** The account of an admin who names no tenant. */
    public static final TenantId NO_TENANT = new TenantId(0);

    public record SiteKeyId(String site, UUID id) {}

    private final String actor;
    private final boolean admin;
    private final @Nullable Tenant tenant;
    private final Set<Scope> scopes;
    private final BooleanSupplier active;
    private final @Nullable SiteKeyId site;
    private @Nullable String workerOf;
    private Map<String, String> labels = Map.of();

    private Caller(
            String actor,
            boolean admin,
            @Nullable Tenant tenant,
            Set<Scope> scopes,
            BooleanSupplier active,
            @Nullable SiteKeyId site) {
        this.site = site;
        this.actor = actor;
        this.admin = admin;
        this.tenant = tenant;
        this.scopes = Set.copyOf(scopes);
        this.active = active;
    }

    public static Caller admin(@Nullable Tenant actingFor) {
        return new Caller("admin", true, actingFor, EnumSet.allOf(Scope.class), () -> true, null);
    }

    public static Caller key(UUID keyId, Tenant tenant, Set<Scope> scopes, BooleanSupplier active) {
        return new Caller("key " + keyId, false, tenant, scopes, active, null);
    }

    /** Only an admin may be without a tenant, since that means all of them. */
    public static Caller person(
            String email, boolean admin, @Nullable Tenant tenant, Set<Scope> scopes, BooleanSupplier active) {
        return new Caller(email, admin, admin ? tenant : requireNonNull(tenant), scopes, active, null);
    }

    /** It has no scope, so every route of the REST API refuses it. */
    public static Caller ofSite(UUID keyId, String site) {
        return new Caller("site key " + keyId, false, null, Set.of(), () -> true, new SiteKeyId(site, keyId));
    }

    /** It has no scope, and opens only the routes by which workers take this action's jobs. */
    public static Caller ofWorker(UUID keyId, String action, BooleanSupplier active) {
        var caller = new Caller("worker key " + keyId, false, null, Set.of(), active, null);
        caller.workerOf = action;
        return caller;
    }

    /** It then sees only the devices that have all of these, through the routes that are {@link OpenToLimited}. */
    public Caller limitedTo(Map<String, String> wanted) {
        labels = wanted;
        return this;
    }

    public Map<String, String> labels() {
        return labels;
    }

    public boolean isLimited() {
        return !labels.isEmpty();
    }

    public void requireWorkerOf(String action) {
        if (!admin && !action.equals(workerOf)) {
            throw Problem.of(
                    403,
                    "worker-key-required",
                    "This needs a worker key of this action. An admin makes one under Settings, Actions.");
        }
    }

    /** Refuses any key but a site's. */
    public SiteKeyId siteKey() {
        if (site == null) {
            throw Problem.of(
                    403, "site-key-required", "An edge needs a site's key. Make one on the console's Sites page.");
        }
        return site;
    }

    /** How the audit log names this caller. */
    public String actor() {
        return actor;
    }

    public boolean isAdmin() {
        return admin;
    }

    public Set<Scope> scopes() {
        return scopes;
    }

    /** False once the key is revoked, which matters to replies that last. */
    public boolean isActive() {
        return active.getAsBoolean();
    }

    public Tenant tenant() {
        if (tenant == null) {
            throw Problem.of(
                    400,
                    "tenant-required",
                    "This route works on one tenant. With an admin key, name it in the Sluice-Tenant header.");
        }
        return tenant;
    }

    /** Empty for an admin who names no tenant, and so sees them all. */
    public Optional<Tenant> tenantFilter() {
        return Optional.ofNullable(tenant);
    }

    /** {@link #tenantFilter()} as a SQL parameter: {@code WHERE :tenant::bigint IS NULL OR tenant_id = :tenant}. */
    public @Nullable Long tenantIdOrNull() {
        return tenant == null ? null : tenant.id().value();
    }

    /** Whose allowances the request draws on.  */
    public TenantId account() {
        if (site != null || workerOf != null) {
            String holder = site != null ? site.site() : "action/" + workerOf;
            // Far below every tenant's id.
            return new TenantId(
                    UUID.nameUUIDFromBytes(holder.getBytes(UTF_8)).getMostSignificantBits() | Long.MIN_VALUE);
        }
        return tenant == null ? NO_TENANT : tenant.id();
    }

    public void require(Scope scope) {
        boolean implied = scope == Scope.ACKNOWLEDGE && scopes.contains(Scope.CONFIGURE);
        if (!scopes.contains(scope) && !implied) {
            throw Problem.of(403, "missing-scope", "This needs a key with the " + WireNames.of(scope) + " scope.");
        }
    }

    /** Refuses a tenant's key; {@code what} starts the sentence, as in "Setting sharedWith". */
    public void requireAdmin(String what) {
        if (!admin) {
            throw Problem.of(403, "admin-required", what + " needs an admin key.");
        }
    }
}
