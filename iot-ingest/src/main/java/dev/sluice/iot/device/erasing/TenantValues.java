package dev.sluice.iot.device.erasing;

import dev.sluice.core.access.TenantEraser;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.iot.alarm.AlarmRules;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.subscription.Subscriptions;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Deletes a tenant's devices, rules and subscriptions, and waits for the pipeline to remove their values. */
@Component
class TenantValues implements TenantEraser {
    private static final int DEVICES_AT_ONCE = 500;

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final ConfigVersions versions;
    private final DeviceStore devices;
    private final StringRedisTemplate redis;
    private final KeyPrefix stage;

    TenantValues(
            JdbcClient jdbc,
            TransactionTemplate transaction,
            ConfigVersions versions,
            DeviceStore devices,
            StringRedisTemplate redis,
            KeyPrefix stage) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.versions = versions;
        this.devices = devices;
        this.redis = redis;
        this.stage = stage;
    }

    @Override
    public boolean eraseSome(TenantId tenant) {
        transaction.executeWithoutResult(status -> deleteReaders(tenant));
        boolean more = true;
        while (more) {
            more = Boolean.TRUE.equals(transaction.execute(status -> deleteSomeDevices(tenant)));
        }
        jdbc.sql("DELETE FROM alarms WHERE tenant_id = ?").param(tenant.value()).update();
        redis.delete(stage.key("usage", "values", tenant.value()));
        return ids(
                        "SELECT id FROM point_subscriptions WHERE tenant_id = :tenant UNION ALL SELECT point_id FROM deleted_points WHERE tenant_id = :tenant LIMIT 1",
                        tenant)
                .isEmpty();
    }

    private void deleteReaders(TenantId tenant) {
        devices.lockDevicesOf(tenant);
        jdbc.sql("DELETE FROM alarm_shelves WHERE rule_id IN (SELECT id FROM alarm_rules WHERE tenant_id = ?)")
                .param(tenant.value())
                .update();
        ids("DELETE FROM alarm_rules WHERE tenant_id = :tenant RETURNING id", tenant)
                .forEach(id -> versions.changed(AlarmRules.TOPIC, id));
        ids(
                        "UPDATE point_subscriptions SET deleted_at = now() WHERE tenant_id = :tenant AND deleted_at IS NULL RETURNING id",
                        tenant)
                .forEach(id -> versions.changed(Subscriptions.TOPIC, id));
        ids("DELETE FROM device_shares WHERE tenant_id = :tenant RETURNING device_id", tenant)
                .forEach(id -> versions.changed(DeviceStore.TOPIC, id));
    }

    private boolean deleteSomeDevices(TenantId tenant) {
        devices.lockDevicesOf(tenant);
        List<Long> some = ids("SELECT id FROM devices WHERE tenant_id = :tenant LIMIT " + DEVICES_AT_ONCE, tenant);
        some.forEach(id -> devices.delete(new DeviceId(id)));
        return !some.isEmpty();
    }

    private List<Long> ids(String sql, TenantId tenant) {
        return jdbc.sql(sql)
                .param("tenant", tenant.value())
                .query((row, n) -> row.getLong(1))
                .list();
    }
}
