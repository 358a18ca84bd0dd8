package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.SettingsBudget;
import dev.sluice.iot.device.inventory.Inventory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Creates push devices and their points on first sight. */
@Component
@ConditionalOnRole(Role.API)
public class PushedPoints {
    public static final Pattern NAME = Pattern.compile("(?!\\s)[^\\p{Cc}]{1,200}(?<!\\s)");

    /** Every node loads a transaction's points before any later change, so none may be long. */
    private static final int POINTS_AT_ONCE = 2000;

    private static final int DEVICES_AT_ONCE = 100;

    private record NewPoint(String device, String name) {}

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final ConfigVersions versions;
    private final SettingsBudget budget;
    private final Inventory inventory;
    private final DeviceStore devices;

    PushedPoints(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            ConfigVersions versions,
            SettingsBudget budget,
            Inventory inventory,
            DeviceStore devices) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.versions = versions;
        this.budget = budget;
        this.inventory = inventory;
        this.devices = devices;
    }

    /** It creates none unless all fit. A point that had left its list returns with its id, and so with its history. */
    public void create(TenantId tenant, Map<String, Set<String>> namesByDevice) {
        List<NewPoint> all = namesByDevice.entrySet().stream()
                .flatMap(device -> device.getValue().stream().map(name -> new NewPoint(device.getKey(), name)))
                .toList();
        for (int from = 0; from < all.size(); from += POINTS_AT_ONCE) {
            List<NewPoint> some = all.subList(from, Math.min(from + POINTS_AT_ONCE, all.size()));
            List<NewPoint> mustFit = from == 0 ? all : some;
            transactions.executeWithoutResult(status -> {
                mustFit.stream()
                        .collect(Collectors.groupingBy(
                                NewPoint::device, Collectors.mapping(NewPoint::name, Collectors.toList())))
                        .forEach(budget.open(tenant)::addPoints);
                insert(tenant, some);
            });
        }
    }

    /** It leaves those that exist as they are. */
    void createDevices(Caller caller, List<String> names) {
        for (int from = 0; from < names.size(); from += DEVICES_AT_ONCE) {
            List<String> some = names.subList(from, Math.min(from + DEVICES_AT_ONCE, names.size()));
            transactions.executeWithoutResult(status -> {
                devices.lockDevicesOf(caller.tenant().id());
                some.stream()
                        .filter(name -> devices.find(caller.tenant(), name).isEmpty())
                        .forEach(name -> inventory.save(caller, name, Map.of("protocol", DeviceDefinition.PUSH)));
                devices.checkCount(caller.tenant());
            });
        }
    }

    private void insert(TenantId tenant, List<NewPoint> points) {
        jdbc.sql("""
                INSERT INTO points (device_id, name)
                SELECT d.id, new.name FROM unnest(?::text[], ?::text[]) AS new (device, name)
                JOIN devices d ON d.name = new.device AND d.tenant_id = ? AND d.protocol = 'push' ORDER BY 1, 2
                ON CONFLICT (device_id, name) DO UPDATE SET removed = false RETURNING id""")
                .param((Object) points.stream().map(NewPoint::device).toArray(String[]::new))
                .param((Object) points.stream().map(NewPoint::name).toArray(String[]::new))
                .param(tenant.value())
                .query(row -> {
                    versions.changed(Catalogs.PUSHED_POINTS, row.getLong(1));
                });
    }
}
