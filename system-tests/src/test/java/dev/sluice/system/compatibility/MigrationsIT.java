package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;

/** Migrations that change what is stored, on rows as the earlier release wrote them. */
class MigrationsIT {

    @Test
    void aTenantThatWasDeletedLosesItsActionsButOneThatIsYetToComeKeepsThem() {
        try (Servers servers = Servers.start()) {
            Flyway.configure()
                    .dataSource(servers.dataSource())
                    .target("6")
                    .load()
                    .migrate();
            servers.jdbc().sql("""
                    INSERT INTO bulk_actions VALUES ('old', '{"tenants":["gone","awaited"],"settings":{"n":1.50}}'), ('renewed', '{"tenants":["gone"]}');
                    INSERT INTO audit_log (actor, action, target, detail) VALUES ('admin', 'PUT', '/admin/actions/old', '{}'),
                        ('admin', 'DELETE', '/admin/tenants/gone', '{}'), ('admin', 'PUT', '/admin/actions/renewed', '{}')""").update();

            Flyway.configure().dataSource(servers.dataSource()).load().migrate();

            assertThat(servers.jdbc()
                            .sql("SELECT registration FROM bulk_actions ORDER BY name")
                            .query(String.class)
                            .list())
                    .containsExactly(
                            "{\"tenants\":[\"awaited\"],\"settings\":{\"n\":1.50}}", "{\"tenants\":[\"gone\"]}");
        }
    }
}
