package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.core.lease.Leases;
import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Nodes of two formats never work side by side. */
class UpgradeDrill {

    private static final String OLD_JOIN =
            "INSERT INTO nodes VALUES ('old', '{pipeline}', '{shard}', now(), now()) ON CONFLICT (id) DO UPDATE SET seen_at = now()";
    private static final String FORMAT = "SELECT max(version::int) FROM flyway_schema_history";

    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers);

    @Test
    void aNewNodeWaitsForTheOlderOnesWhichThenGetNoWork() throws Exception {
        new Fixture(Fixture.ALL.resolve("0.2.0")).restore(servers, node.dataDir());
        node.launch();
        await().atMost(Duration.ofMinutes(2)).during(Leases.TERM.plusSeconds(2)).until(() -> {
            servers.jdbc().sql(OLD_JOIN).update();
            return node.output().contains("waits until those of the older release have stopped: [old]");
        });
        assertThat(servers.figure(FORMAT)).isEqualTo(18);

        node.awaitReady();

        assertThatThrownBy(() -> servers.jdbc().sql(OLD_JOIN).update())
                .hasMessageContaining("format of another release");
    }

    @Test
    void aNodeRefusesTheFormatOfALaterRelease() {
        Flyway.configure().dataSource(servers.dataSource()).load().migrate();
        servers.jdbc()
                .sql(
                        "INSERT INTO flyway_schema_history VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', 1, 'sluice', now(), 1, true)")
                .update();

        assertThat(node.launch().awaitExit()).isOne();

        assertThat(node.output()).contains("sluice: A later release has upgraded this database");
    }

    @Test
    void theChartStopsAnotherReleaseBeforeItStartsThisOne() {
        String chart = Programs.run(
                Project.program("helm").toString(),
                "template",
                "test",
                Project.file("helm").toString());

        assertThat(chart).contains("type: Recreate").doesNotContain("rollingUpdate");
    }
}
