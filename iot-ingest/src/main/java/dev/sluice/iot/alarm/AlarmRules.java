package dev.sluice.iot.alarm;

import dev.sluice.core.config.Changes;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.config.ReloadingCache;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Footprints;
import dev.sluice.iot.device.catalog.TenantIndex;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The cache of rules. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class AlarmRules {
    public static final String TOPIC = "alarm-rules";

    private final TenantIndex<AlarmRule> index;
    private final ReloadingCache<TenantIndex<AlarmRule>> cache;

    AlarmRules(ConfigVersions versions, Footprints footprints) {
        this.index = new TenantIndex<>(footprints);
        this.cache = versions.cache(Set.of(TOPIC), this::load);
    }

    /** As far as it has been loaded, without ever waiting. */
    TenantIndex<AlarmRule> asLoaded() {
        return index;
    }

    TenantIndex<AlarmRule> current() {
        return cache.get();
    }

    /** With what other nodes changed a moment ago. It costs a query. */
    TenantIndex<AlarmRule> fresh() {
        return cache.fresh();
    }

    private TenantIndex<AlarmRule> load(JdbcClient jdbc, Changes changes) {
        index.load(jdbc, changes.of(TOPIC), AlarmRule.SELECT, AlarmRule::of);
        return index;
    }
}
