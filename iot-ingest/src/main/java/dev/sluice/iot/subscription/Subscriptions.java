package dev.sluice.iot.subscription;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.catalog.PointSelector;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The cache of subscriptions and their groups. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Subscriptions {

    static final String TOPIC = "subscriptions";

    private final JdbcClient jdbc;
    private final ReloadingCache<SubscriptionIndex> cache;

    Subscriptions(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.cache = versions.cache(TOPIC, this::load);
    }

    /** Throws only before the first load. */
    public SubscriptionIndex current() {
        return cache.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    public SubscriptionIndex fresh() {
        return cache.fresh();
    }

    /** Has the next {@link #current()} look for changes, as far as PostgreSQL answers. */
    public void expire() {
        cache.expire();
    }

    public Subscription require(TenantId tenant, String name) {
        return cache.find(index -> index.named(tenant, name)).orElseThrow(() -> Problem.notFound("subscription", name));
    }

    private SubscriptionIndex load() {
        var groups = new HashMap<Long, Map<String, GroupSettings>>();
        jdbc.sql("SELECT * FROM subscription_groups").query(row -> {
            var group = new GroupSettings(
                    row.getString("name"),
                    WireNames.parse(GroupSettings.StartFrom.class, row.getString("start_from")),
                    Duration.ofMillis(row.getLong("ack_timeout_ms")),
                    row.getInt("max_deliveries"));
            groups.computeIfAbsent(row.getLong("subscription_id"), id -> new HashMap<>())
                    .put(group.name(), group);
        });
        return new SubscriptionIndex(jdbc.sql("""
                SELECT s.*, t.name AS tenant FROM point_subscriptions s JOIN tenants t ON t.id = s.tenant_id
                WHERE s.deleted_at IS NULL""")
                .query((row, n) -> new Subscription(
                        new SubscriptionId(row.getLong("id")),
                        new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                        row.getString("name"),
                        PointSelector.fromJson(row.getString("points")),
                        WireNames.parse(DeliveryReliability.class, row.getString("delivery_reliability")),
                        Duration.ofMillis(row.getLong("retention_ms")),
                        row.getLong("max_backlog"),
                        row.getTimestamp("changed_at").getTime(),
                        groups.getOrDefault(row.getLong("id"), Map.of())))
                .list());
    }
}
