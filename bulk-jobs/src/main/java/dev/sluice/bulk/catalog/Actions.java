package dev.sluice.bulk.catalog;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantDeleted;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireFormat;
import java.sql.ResultSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Stores registrations, and finds actions without a query. */
@Component
public class Actions {

    private static final Logger log = LoggerFactory.getLogger(Actions.class);
    private static final String TOPIC = "bulk-actions";

    /** A later release may store fields that this one doesn't know. */
    private static final JsonMapper JSON = WireFormat.mapper()
            .rebuild()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    /** A registration has no action where this node lacks its type. */
    private record Catalog(Map<String, Registration> registrations, Map<String, Action> actions) {}

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final ActionTypes types;
    private final ApplicationEventPublisher events;
    private final ReloadingCache<Catalog> cache;

    Actions(JdbcClient jdbc, ConfigVersions versions, ActionTypes types, ApplicationEventPublisher events) {
        this.events = events;
        this.jdbc = jdbc;
        this.versions = versions;
        this.types = types;
        this.cache = versions.cache(TOPIC, this::load);
    }

    /** Every action, with all changes so far. It costs a query. */
    public Collection<Action> fresh() {
        return cache.fresh().actions().values();
    }

    /** The action that a tenant asks for. One that it may not use looks the same as one that doesn't exist. */
    public Action require(Tenant tenant, String name) {
        Action action = cache.fresh().actions().get(name);
        if (action == null || !action.isOpenTo(tenant)) {
            throw Problem.notFound("action", name);
        }
        return action;
    }

    /** Like {@link #require}, and keeps the action from being edited or deleted until the transaction ends. */
    public void hold(Tenant tenant, String name) {
        jdbc.sql("SELECT FROM bulk_actions WHERE name = ? FOR SHARE")
                .param(name)
                .query(ResultSet::next);
        require(tenant, name);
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
                .map(entry -> entry.getValue().forReply(catalog.actions().get(entry.getKey())))
                .toList();
    }

    @Transactional
    void put(String name, Registration request) {
        if (types.builtIn().stream().anyMatch(action -> action.name().equals(name))) {
            throw Problem.conflict(Problem.quote(name) + " is built in. Choose another name.");
        }
        Registration stored = jdbc.sql("SELECT registration FROM bulk_actions WHERE name = ? FOR UPDATE")
                .param(name)
                .query((row, n) -> JSON.readValue(row.getString(1), Registration.class))
                .optional()
                .orElse(null);
        Registration merged = request.over(name, stored);
        Action action = types.build(name, merged);
        store(name, merged);
        if (!action.tenants().contains(Action.EVERY_TENANT)) {
            events.publishEvent(new ActionRestricted(name, action.tenants()));
        }
        versions.bump(TOPIC);
    }

    @Transactional
    void delete(String name) {
        // Deleting first waits for a group that is being made, which the check then sees.
        jdbc.sql("DELETE FROM bulk_actions WHERE name = ?").param(name).update();
        if (jdbc.sql("SELECT FROM task_groups WHERE action = ? AND finished_at IS NULL LIMIT 1")
                .param(name)
                .query(ResultSet::next)) {
            throw Problem.conflict("Task groups of this action have not ended. Wait for them, or cancel them.");
        }
        versions.bump(TOPIC);
    }

    /** A later tenant of the same name is someone else. */
    @EventListener
    void forget(TenantDeleted tenant) {
        jdbc.sql("SELECT name, registration FROM bulk_actions ORDER BY name FOR UPDATE")
                .query((row, n) -> Map.entry(row.getString(1), JSON.readValue(row.getString(2), Registration.class)))
                .list()
                .forEach(stored ->
                        stored.getValue().without(tenant.name()).ifPresent(rest -> store(stored.getKey(), rest)));
        versions.bump(TOPIC);
    }

    private void store(String name, Registration registration) {
        jdbc.sql(
                        "INSERT INTO bulk_actions VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET registration = excluded.registration")
                .params(name, JSON.writeValueAsString(registration))
                .update();
    }

    private Catalog load(JdbcClient snapshot) {
        Catalog catalog = new Catalog(new HashMap<>(), new HashMap<>());
        snapshot.sql("SELECT name, registration FROM bulk_actions").query(row -> {
            catalog.registrations().put(row.getString(1), JSON.readValue(row.getString(2), Registration.class));
        });
        catalog.registrations().forEach((name, registration) -> {
            try {
                catalog.actions().put(name, types.build(name, registration));
            } catch (Problem e) {
                log.warn("This node can't run the action {}: {}", name, e.detail());
            }
        });
        types.builtIn().forEach(action -> catalog.actions().putIfAbsent(action.name(), action));
        return catalog;
    }
}
