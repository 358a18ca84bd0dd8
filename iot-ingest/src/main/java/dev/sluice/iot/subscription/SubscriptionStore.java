package dev.sluice.iot.subscription;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.device.catalog.SettingsBudget;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Changes subscriptions and their groups. Each change locks the subscription's row, so they take turns. */
@Component
@ConditionalOnRole(Role.API)
@Transactional
public class SubscriptionStore {

    private static final int MAX_PER_TENANT = 1000;
    private static final int MAX_GROUPS = 100;

    private final JdbcClient jdbc;
    private final ConfigVersions versions;
    private final Subscriptions subscriptions;
    private final SettingsBudget budget;
    private final RedisWatch redis;

    SubscriptionStore(
            JdbcClient jdbc,
            ConfigVersions versions,
            Subscriptions subscriptions,
            SettingsBudget budget,
            RedisWatch redis) {
        this.subscriptions = subscriptions;
        this.budget = budget;
        this.jdbc = jdbc;
        this.versions = versions;
        this.redis = redis;
    }

    void save(
            TenantId tenant,
            String name,
            PointSelector points,
            DeliveryReliability reliability,
            Duration retention,
            long maxBacklog) {
        SettingsBudget.Growth growth = budget.open(tenant);
        Subscription old = subscriptions.current().named(tenant, name);
        if (old == null && subscriptions.current().of(tenant).size() >= MAX_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MAX_PER_TENANT + " subscriptions. Delete one first.");
        }
        growth.add(Subscription.footprintOf(points)
                .minus(old == null ? Footprint.NONE : Subscription.footprintOf(old.points())));
        long id = jdbc.sql("""
                INSERT INTO point_subscriptions AS s (tenant_id, name, points, delivery_reliability, retention_ms, max_backlog, changed_at)
                        VALUES (?, ?, ?::jsonb, ?, ?, ?, ?)
                ON CONFLICT (tenant_id, name) WHERE deleted_at IS NULL DO UPDATE
                SET points = excluded.points, delivery_reliability = excluded.delivery_reliability,
                    retention_ms = excluded.retention_ms, max_backlog = excluded.max_backlog,
                    changed_at = CASE WHEN (s.points, s.delivery_reliability = 'realtime') = (excluded.points, excluded.delivery_reliability = 'realtime')
                        THEN s.changed_at ELSE excluded.changed_at END
                RETURNING id""")
                .params(
                        tenant.value(),
                        name,
                        points.toJson(),
                        WireNames.of(reliability),
                        retention.toMillis(),
                        maxBacklog,
                        new Timestamp(redis.millis()))
                .query(Long.class)
                .single();
        if (!reliability.isDurable()) {
            refuseIfInUse(new SubscriptionId(id), "made realtime");
        }
        versions.changed(Subscriptions.TOPIC, id);
    }

    void checkReliability(TenantId tenant, String name, DeliveryReliability reliability) {
        Subscription old = subscriptions.fresh().named(tenant, name);
        if (old != null && !reliability.isDurable()) {
            refuseIfInUse(old.id(), "made realtime");
        }
    }

    void delete(Subscription subscription) {
        jdbc.sql("UPDATE point_subscriptions SET deleted_at = now() WHERE id = ?")
                .param(subscription.id().value())
                .update();
        refuseIfInUse(subscription.id(), "deleted");
        versions.changed(Subscriptions.TOPIC, subscription.id().value());
    }

    /** {@code onCreate} runs before the commit, and only for a group that is new. */
    public void saveGroup(Subscription subscription, GroupSettings group, Runnable onCreate) {
        SettingsBudget.Growth growth = budget.open(subscription.tenant().id());
        if (!lock(subscription).isDurable()) {
            throw Problem.conflict("Subscription " + Problem.quote(subscription.name())
                    + " is realtime, so it keeps nothing for a group. Set its deliveryReliability to durable or both.");
        }
        List<String> existing = groupsOf(jdbc, subscription.id());
        boolean isNew = !existing.contains(group.name());
        if (isNew && existing.size() >= MAX_GROUPS) {
            throw Problem.conflict("A subscription has at most " + MAX_GROUPS + " groups. Delete one first.");
        }
        jdbc.sql("""
                INSERT INTO subscription_groups VALUES (?, ?, ?, ?, ?)
                ON CONFLICT (subscription_id, name) DO UPDATE
                SET ack_timeout_ms = excluded.ack_timeout_ms, max_deliveries = excluded.max_deliveries""")
                .params(
                        subscription.id().value(),
                        group.name(),
                        WireNames.of(group.startFrom()),
                        group.ackTimeout().toMillis(),
                        group.maxDeliveries())
                .update();
        if (isNew) {
            growth.add(Subscription.GROUP);
            onCreate.run();
        }
        versions.changed(Subscriptions.TOPIC, subscription.id().value());
    }

    /** {@code onDelete} runs before the commit. */
    public void deleteGroup(Subscription subscription, String group, Runnable onDelete) {
        lock(subscription);
        jdbc.sql("DELETE FROM subscription_groups WHERE subscription_id = ? AND name = ?")
                .params(subscription.id().value(), group)
                .update();
        onDelete.run();
        versions.changed(Subscriptions.TOPIC, subscription.id().value());
    }

    private DeliveryReliability lock(Subscription subscription) {
        return jdbc.sql(
                        "SELECT delivery_reliability FROM point_subscriptions WHERE id = ? AND deleted_at IS NULL FOR UPDATE")
                .param(subscription.id().value())
                .query((row, n) -> WireNames.parse(DeliveryReliability.class, row.getString(1)))
                .optional()
                .orElseThrow(() -> Problem.notFound("subscription", subscription.name()));
    }

    private void refuseIfInUse(SubscriptionId id, String change) {
        List<String> groups = groupsOf(jdbc, id);
        if (!groups.isEmpty()) {
            throw Problem.conflict("A subscription with consumer groups cannot be " + change + ". Delete them first: "
                    + String.join(", ", groups) + ".");
        }
    }

    /** Static, since pipeline nodes ask too and have no store. */
    public static List<String> groupsOf(JdbcClient jdbc, SubscriptionId id) {
        return jdbc.sql("SELECT name FROM subscription_groups WHERE subscription_id = ? ORDER BY name")
                .param(id.value())
                .query((row, n) -> row.getString(1))
                .list();
    }
}
