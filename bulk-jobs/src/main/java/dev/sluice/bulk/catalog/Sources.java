package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.credentials.StoredGrants;
import dev.sluice.bulk.source.SqlSource;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.node.ObjectNode;

/** Keeps sources among the actions' registrations, where their secrets, tokens and tenants are looked after too. */
@Component
public class Sources {
    /** No action's name has a slash. */
    public static final String PREFIX = "source/";

    /** {@code params} end in {@code ?} where they are optional. */
    record UsableSource(String name, String type, List<String> params) {}

    private final StoredActions stored;
    private final SourceTypes types;
    private final StoredGrants grants;
    private final ConfigVersions versions;

    Sources(StoredActions stored, SourceTypes types, StoredGrants grants, ConfigVersions versions) {
        this.stored = stored;
        this.types = types;
        this.grants = grants;
        this.versions = versions;
    }

    /** One that the tenant may not use looks the same as one that doesn't exist. */
    public RegisteredSource require(Tenant tenant, String name) {
        Registration found =
                find(name).filter(one -> isOpenTo(one, tenant)).orElseThrow(() -> Problem.notFound("source", name));
        return build(
                found,
                found.credentialsOf() == null ? Map.of() : stored.credentials(found.credentialsOf(), tenant.id()));
    }

    /** The name of a source that loads this resource. */
    public Optional<String> anyOn(String resourceKey) {
        return stored.startingWith(PREFIX).stream()
                .filter(one -> resourceKey.equals(SourceTypes.resourceKeyOf(nameOf(one), one)))
                .map(Sources::nameOf)
                .findFirst();
    }

    List<UsableSource> usable(Optional<Tenant> tenant) {
        return stored.startingWith(PREFIX).stream()
                .filter(one -> tenant.map(its -> isOpenTo(one, its)).orElse(true))
                .flatMap(one -> asUsable(one).stream())
                .toList();
    }

    /** One whose plug-in is gone must not hide the others. */
    private Optional<UsableSource> asUsable(Registration given) {
        try {
            return Optional.of(new UsableSource(
                    nameOf(given),
                    requireNonNull(given.type()),
                    build(given, Map.of()).type().params()));
        } catch (Problem unusable) {
            return Optional.empty();
        }
    }

    List<Registration> registrations() {
        return stored.startingWith(PREFIX).stream().map(Sources::shown).toList();
    }

    Registration get(String name) {
        return shown(find(name).orElseThrow(() -> Problem.notFound("source", name)));
    }

    @Transactional
    Actions.Trial put(String name, Registration request, boolean dryRun) {
        Registration before = stored.lock(PREFIX + name).orElse(null);
        Registration merged = withDatabaseSignIn(request).over(PREFIX + name, before);
        build(merged, Map.of());
        if (!dryRun) {
            stored.put(merged);
            if (request.credentials() != null || !merged.takesCredentials()) {
                grants.keepOnly(PREFIX + name, null, merged.sharedCredentials());
            }
            versions.bump(StoredActions.TOPIC);
        }
        return new Actions.Trial(shown(merged), before != null && !merged.hasSecretsOf(before));
    }

    @Transactional
    void delete(String name) {
        stored.delete(PREFIX + get(name).name());
        versions.bump(StoredActions.TOPIC);
    }

    private Optional<Registration> find(String name) {
        return name.contains("\0") ? Optional.empty() : stored.find(PREFIX + name);
    }

    private RegisteredSource build(Registration given, Map<TenantId, Credentials> own) {
        Registration owner =
                Optional.ofNullable(given.credentialsOf()).flatMap(stored::find).orElse(given);
        return types.build(nameOf(given), given, owner, own);
    }

    private static Registration withDatabaseSignIn(Registration request) {
        ObjectNode fields = request.fields();
        if (SqlSource.TYPE.equals(request.type())) {
            fields.putObject("auth").put("type", "basic");
        }
        return Registration.of(fields);
    }

    private static Registration shown(Registration registration) {
        return Registration.of(registration.forReply(null).fields().put("name", nameOf(registration)));
    }

    private static String nameOf(Registration registration) {
        return requireNonNull(registration.name()).substring(PREFIX.length());
    }

    private static boolean isOpenTo(Registration registration, Tenant tenant) {
        Set<String> tenants = ActionTypes.tenants(registration);
        return tenants.contains(Action.EVERY_TENANT) || tenants.contains(tenant.name());
    }
}
