package dev.sluice.system.devices;

import static dev.sluice.system.devices.Site.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A change of settings locks many points, and so does a stage that stores their first values, in another order. */
class DeadlockIT {

    private final Servers servers = Installation.shared().servers();

    @AutoClose
    private final Site site = Site.shared();

    @Test
    void aRenameInATemplateOutlastsADeadlock() throws SQLException {
        site.api().put("/device-templates/meter", Map.of("protocol", "push")).ok();
        site.api()
                .send("PUT", "/device-templates/meter/points", "text/csv", "name\nenergy")
                .ok();
        List.of("a", "b", "c").forEach(name -> site.device(name, Map.of("protocol", "push", "template", "meter")));

        deadlocked(() -> site.api()
                        .send(
                                "PATCH",
                                "/device-templates/meter/points?point=energy",
                                "application/json",
                                Map.of("name", "import")))
                .ok();

        assertThat(site.api().all("/devices/c/points"))
                .map(point -> point.required("name").asString())
                .containsExactly("import");
    }

    @Test
    void deletingADeviceOutlastsADeadlock() throws SQLException {
        site.device("meter", Map.of("protocol", "push"));
        site.points("meter", "", "name\na\nb\nc").ok();

        deadlocked(() -> site.api().delete("/devices/meter")).expect(204);

        assertThat(site.api().all("/devices")).isEmpty();
    }

    /** The request must lock the tenant's three points in order. It closes the circle, so PostgreSQL undoes it. */
    private Response deadlocked(Supplier<Response> request) throws SQLException {
        List<String> locks = servers.jdbc()
                .sql("""
                        SELECT 'SELECT FROM points WHERE id = ' || p.id || ' FOR KEY SHARE'
                        FROM points p JOIN devices d ON d.id = device_id JOIN tenants t ON t.id = tenant_id
                        WHERE t.name = ? ORDER BY p.id""")
                .param(site.customer().name())
                .query(String.class)
                .list();
        CompletableFuture<Response> reply;
        try (Connection gate = servers.hold(locks.get(1));
                Connection stage = servers.hold("SET deadlock_timeout = '1h'; " + locks.get(2))) {
            reply = CompletableFuture.supplyAsync(request, work -> new Thread(work).start());
            awaitWaiterOn("DELETE FROM devices%", "%UPDATE points p SET name%");
            var stored =
                    CompletableFuture.runAsync(() -> execute(stage, locks.get(0)), work -> new Thread(work).start());
            awaitWaiterOn(locks.get(0));
            gate.rollback();
            stored.join();
        }
        return reply.join();
    }

    private void awaitWaiterOn(String... queries) {
        patiently()
                .until(() -> servers.jdbc()
                        .sql(
                                "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE ANY (?))")
                        .param((Object) queries)
                        .query(Boolean.class)
                        .single());
    }

    private static void execute(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
