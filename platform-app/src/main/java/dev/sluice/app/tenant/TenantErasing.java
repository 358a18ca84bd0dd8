package dev.sluice.app.tenant;

import dev.sluice.core.access.TenantEraser;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Finishes erasing the tenants that an admin has marked. The mark is a row, so the work goes on after a crash. */
@Component
@ConditionalOnRole({Role.WORKER, Role.PIPELINE})
class TenantErasing {
    private static final Duration EVERY = Duration.ofSeconds(3);
    /** By then no node's cache names the tenant, so nothing more of it is written. */
    private static final Duration QUIET_AFTER = Duration.ofSeconds(5);

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final ConfigVersions versions;
    private final List<TenantEraser> erasers;

    TenantErasing(
            JdbcClient jdbc, TransactionTemplate transaction, ConfigVersions versions, List<TenantEraser> erasers) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.versions = versions;
        this.erasers = erasers;
    }

    @Bean
    Loop tenantErasingLoop() {
        return Loop.every(
                "tenant-erasing",
                EVERY,
                () -> Loop.forEach(
                        jdbc.sql("SELECT id FROM tenants WHERE erasing_since IS NOT NULL")
                                .query((row, n) -> new TenantId(row.getLong(1)))
                                .list(),
                        this::eraseSome));
    }

    private void eraseSome(TenantId tenant) {
        if (erasers.stream().map(eraser -> eraser.eraseSome(tenant)).toList().contains(false)) {
            return;
        }
        transaction.executeWithoutResult(status -> {
            if (jdbc.sql("DELETE FROM tenants WHERE id = ? AND erasing_since < now() - make_interval(secs => ?)")
                            .params(tenant.value(), QUIET_AFTER.toSeconds())
                            .update()
                    > 0) {
                versions.bump(Tenants.TOPIC);
            }
        });
    }
}
