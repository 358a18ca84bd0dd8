package dev.sluice.iot.subscription;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.CachedSettings;
import dev.sluice.iot.device.catalog.Footprints;
import dev.sluice.iot.device.catalog.PointSelector;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The cache of subscriptions and their groups. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class Subscriptions implements CachedSettings {

    public static final String TOPIC = "subscriptions";

    private static final String EVERY_SUBSCRIPTION = """
            SELECT s.*, t.name AS tenant, g.* FROM point_subscriptions s JOIN tenants t ON t.id = s.tenant_id, LATERAL (
                SELECT coalesce(array_agg(ARRAY[name, start_from, ack_timeout_ms::text, max_deliveries::text]), '{}') AS groups
                FROM subscription_groups WHERE subscription_id = s.id) g
            WHERE s.deleted_at IS NULL""";

    private final SubscriptionIndex index;
    private final ReloadingCache<SubscriptionIndex> cache;

    Subscriptions(ConfigVersions versions, Footprints footprints) {
        this.index = new SubscriptionIndex(footprints);
        this.cache = versions.cache(Set.of(TOPIC), (jdbc, changes) -> {
            index.load(jdbc, changes.of(TOPIC), EVERY_SUBSCRIPTION, (row, n) -> subscriptionOf(row));
            return index;
        });
    }

    @Override
    public void catchUp() {
        fresh();
    }

    /** As far as it has been loaded, without ever waiting. */
    public SubscriptionIndex asLoaded() {
        return index;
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
        return cache.find(known -> known.named(tenant, name)).orElseThrow(() -> Problem.notFound("subscription", name));
    }

    private static Subscription subscriptionOf(ResultSet row) throws SQLException {
        Map<String, GroupSettings> groups = Stream.of(
                        (Object[]) row.getArray("groups").getArray())
                .map(String[].class::cast)
                .map(group -> new GroupSettings(
                        group[0],
                        WireNames.parse(GroupSettings.StartFrom.class, group[1]),
                        Duration.ofMillis(Long.parseLong(group[2])),
                        Integer.parseInt(group[3])))
                .collect(Collectors.toMap(GroupSettings::name, group -> group));
        return new Subscription(
                new SubscriptionId(row.getLong("id")),
                new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                row.getString("name"),
                PointSelector.fromJson(row.getString("points")),
                WireNames.parse(DeliveryReliability.class, row.getString("delivery_reliability")),
                Duration.ofMillis(row.getLong("retention_ms")),
                row.getLong("max_backlog"),
                row.getTimestamp("changed_at").getTime(),
                groups);
    }
}
