package dev.sluice.iot.push;

import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.catalog.Catalogs;
import dev.sluice.iot.device.DeviceId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Creates a push device's points on first sight. */
@Component
@ConditionalOnRole(Role.API)
class PushedPoints {

    private final JdbcClient jdbc;
    private final ConfigVersions versions;

    PushedPoints(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
    }

    /** A point that had left its list returns with its id, and so with its history. */
    @Transactional
    void create(Map<DeviceId, Set<String>> namesByDevice) {
        var devices = new ArrayList<Long>();
        var names = new ArrayList<String>();
        namesByDevice.forEach((device, ofDevice) -> {
            devices.addAll(Collections.nCopies(ofDevice.size(), device.value()));
            names.addAll(ofDevice);
        });
        // Both locks are taken in order, the device's first as an import does, so that neither can deadlock.
        jdbc.sql("""
                WITH locked AS (SELECT id FROM devices WHERE id = ANY (:devices) ORDER BY id FOR KEY SHARE)
                INSERT INTO points (device_id, name)
                SELECT device, name FROM unnest(:devices::bigint[], :names::text[]) AS new (device, name)
                WHERE device IN (SELECT id FROM locked) ORDER BY device, name
                ON CONFLICT (device_id, name) DO UPDATE SET removed = false""")
                .param("devices", devices.stream().mapToLong(Long::longValue).toArray())
                .param("names", names.toArray(String[]::new))
                .update();
        versions.bump(Catalogs.TOPIC);
    }
}
