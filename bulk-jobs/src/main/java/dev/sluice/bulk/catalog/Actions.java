package dev.sluice.bulk.catalog;

import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.credentials.StoredGrants;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantDeleted;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.core.secret.SecretBox;
import java.sql.ResultSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Keeps registrations, and finds actions without a query. */
@Component
public class Actions {

    private static final Logger log = LoggerFactory.getLogger(Actions.class);
    public static final String TOPIC = StoredActions.TOPIC;

    /** A registration has no action where this node lacks its type, and is {@code unreadable} where it lacks a secret key. */
    private record Catalog(
            Map<String, Registration> registrations, Map<String, Action> actions, Map<String, Problem> unreadable) {}

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final ActionTypes types;
    private final StoredActions stored;
    private final boolean usesActions;
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();
    private final ApplicationEventPublisher events;
    private final ReloadingCache<Catalog> cache;
    private final StoredGrants grants;

    Actions(
            JdbcClient jdbc,
            ConfigVersions versions,
            ActionTypes types,
            StoredActions stored,
            SluiceSettings node,
            ApplicationEventPublisher events,
            StoredGrants grants) {
        this.usesActions = node.roles().contains(Role.API) || node.roles().contains(Role.WORKER);
        this.stored = stored;
        this.events = events;
        this.jdbc = jdbc;
        this.versions = versions;
        this.types = types;
        this.cache = versions.cache(TOPIC, this::load);
        this.grants = grants;
    }

    /** Every action, with all changes so far. It costs a query. */
    public Collection<Action> fresh() {
        return cache.fresh().actions().values();
    }

    /** The action that a tenant asks for. One that it may not use looks the same as one that doesn't exist. */
    public Action require(Tenant tenant, String name) {
        Catalog catalog = cache.fresh();
        if (catalog.unreadable().containsKey(name)) {
            throw catalog.unreadable().get(name);
        }
        Action action = catalog.actions().get(name);
        if (action == null || !action.isOpenTo(tenant)) {
            throw Problem.notFound("action", name);
        }
        return action;
    }

    /** Like {@link #require}, from memory. It may be a moment old. */
    public Optional<Action> recall(Tenant tenant, String name) {
        return Optional.ofNullable(cache.get().actions().get(name)).filter(action -> action.isOpenTo(tenant));
    }

    /** Like {@link #require}, and keeps the action from being edited or deleted until the transaction ends. */
    public Action hold(Tenant tenant, String name) {
        jdbc.sql("SELECT FROM bulk_actions WHERE name = ? FOR SHARE")
                .param(name)
                .query(ResultSet::next);
        return require(tenant, name);
    }

    public Optional<Action> find(String name) {
        return cache.find(catalog -> catalog.actions().get(name));
    }

    /** The action as it has been edited since, from memory. */
    public Action latest(Action action) {
        return cache.ifLoaded()
                .map(catalog -> catalog.actions().get(action.name()))
                .orElse(action);
    }

    List<Registration> registrations() {
        Catalog catalog = cache.fresh();
        return catalog.registrations().entrySet().stream()
                .filter(entry -> !entry.getKey().startsWith(Sources.PREFIX))
                .map(entry -> entry.getValue().forReply(catalog.actions().get(entry.getKey())))
                .toList();
    }

    /** What saving would give, as a reply shows it. */
    record Trial(Registration shown, boolean changesSecrets) {}

    @Transactional
    Trial tryOut(String name, Registration request) {
        refuseIfBuiltIn(name);
        Registration before = stored.lock(name).orElse(null);
        Registration merged = request.over(name, before);
        return new Trial(merged.forReply(build(name, merged)), before != null && !merged.hasSecretsOf(before));
    }

    private void refuseIfBuiltIn(String name) {
        if (types.builtIn().stream().anyMatch(action -> action.name().equals(name))) {
            throw Problem.conflict(Problem.quote(name) + " is built in. Choose another name.");
        }
    }

    @Transactional
    void put(String name, Registration request) {
        refuseIfBuiltIn(name);
        Registration before = stored.lock(name).orElse(null);
        Registration merged = request.over(name, before);
        Action action = build(name, merged);
        stored.put(merged);
        if (request.credentials() != null || !merged.takesCredentials()) {
            grants.keepOnly(name, null, merged.sharedCredentials());
        }
        if (before != null && Registration.present(request.credentials()) != null) {
            events.publishEvent(new CredentialsSaved(usersOf(name), null, Accounts.SHARED));
        }
        if (!action.tenants().contains(Action.EVERY_TENANT)) {
            events.publishEvent(new ActionRestricted(name, action.tenants()));
        }
        versions.bump(TOPIC);
    }

    /** Sets a tenant's own credentials, or with null deletes them. */
    @Transactional
    void setCredentials(String owner, TenantId tenant, @Nullable Credentials credentials) {
        grants.keepOnly(owner, tenant, credentials);
        if (credentials == null) {
            stored.deleteCredentials(owner, tenant);
        } else {
            events.publishEvent(new CredentialsSaved(usersOf(owner), tenant, Accounts.accountNameOf(credentials)));
            stored.putCredentials(owner, tenant, credentials);
        }
    }

    /** It also checks that the actions which use this one's credentials still can. */
    private Action build(String name, Registration merged) {
        Registration owner = merged.credentialsOf() == null
                ? merged
                : stored.lock(merged.credentialsOf()).orElse(merged);
        if (name.equals(merged.credentialsOf())) {
            throw Problem.invalid("credentialsOf", "must name another action.");
        }
        if (!merged.takesCredentials()) {
            refuseIfUsed(name);
        }
        return types.build(name, merged, owner, Map.of());
    }

    private Set<String> usersOf(String owner) {
        return Stream.concat(
                        Stream.of(owner),
                        cache.fresh().registrations().entrySet().stream()
                                .filter(entry -> owner.equals(entry.getValue().credentialsOf()))
                                .map(Map.Entry::getKey))
                .collect(Collectors.toSet());
    }

    private void refuseIfUsed(String owner) {
        usersOf(owner).stream().filter(name -> !name.equals(owner)).findFirst().ifPresent(user -> {
            throw Problem.conflict(Problem.quote(user) + " uses this one's credentials. Change that first.");
        });
    }

    @Transactional
    void delete(String name) {
        refuseIfUsed(name);
        // Deleting first waits for a group that is being made, which the check then sees.
        stored.delete(name);
        if (jdbc.sql("SELECT FROM task_groups WHERE action = ? AND finished_at IS NULL LIMIT 1")
                .param(name)
                .query(ResultSet::next)) {
            throw Problem.conflict("Task groups of this action have not ended. Wait for them, or cancel them.");
        }
        events.publishEvent(new ActionRestricted(name, Set.of()));
        versions.bump(TOPIC);
    }

    /** A later tenant of the same name is someone else. */
    @EventListener
    void forget(TenantDeleted tenant) {
        stored.lockAll()
                .forEach(registration -> registration.without(tenant.name()).ifPresent(stored::put));
        versions.bump(TOPIC);
    }

    private Catalog load(JdbcClient snapshot) {
        Catalog catalog = new Catalog(new HashMap<>(), new HashMap<>(), new HashMap<>());
        Map<String, StoredActions.Sealed> all = StoredActions.readAll(snapshot);
        all.forEach((name, rows) -> add(catalog, name, rows, all));
        types.builtIn().forEach(action -> catalog.actions().putIfAbsent(action.name(), action));
        return catalog;
    }

    private void add(Catalog catalog, String name, StoredActions.Sealed rows, Map<String, StoredActions.Sealed> all) {
        try {
            Registration registration = stored.registration(rows);
            catalog.registrations().put(name, registration);
            if (name.startsWith(Sources.PREFIX)) {
                return;
            }
            StoredActions.Sealed owner =
                    registration.credentialsOf() == null ? rows : all.getOrDefault(registration.credentialsOf(), rows);
            catalog.actions()
                    .put(name, types.build(name, registration, stored.registration(owner), stored.credentials(owner)));
        } catch (Problem e) {
            if (e.type().equals(SecretBox.UNREADABLE)) {
                catalog.unreadable().put(name, e);
            }
            if (usesActions && warnings.add(name + e.detail())) {
                log.warn("This node can't run the action {}: {}", name, e.detail());
            }
        }
    }
}
