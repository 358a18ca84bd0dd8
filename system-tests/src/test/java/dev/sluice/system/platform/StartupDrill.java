package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.LocalPostgres;
import dev.sluice.local.Ports;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StartupDrill {
    @Test
    void aTakenPortGivesOneLine() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused(
                    new SluiceNode("local").setting("server.port", taken.getLocalPort()),
                    "Port " + taken.getLocalPort() + " can't be used");
        }
    }

    @Test
    void aMissingOrWrongSettingGivesOneLine() {
        assertRefused(
                new SluiceNode("serve").environment(Map.of("SLUICE_ADMIN_KEY", "")), "serve needs SLUICE_ADMIN_KEY");
        assertRefused(
                new SluiceNode("serve").roles("pipeline").environment(Map.of("SLUICE_SECRET_KEY", "")),
                "serve needs SLUICE_SECRET_KEY");
        assertRefused(new SluiceNode("serve"), "serve needs SPRING_DATASOURCE_URL");
        assertRefused(new SluiceNode("serve").roles("api,wroker"), "sluice.roles");
    }

    @Test
    void anUnreachableServerGivesOneLine() {
        Servers servers = Installation.shared().servers();
        int closed = Ports.free();

        assertRefused(
                SluiceNode.serving(servers)
                        .setting("spring.datasource.url", LocalPostgres.jdbcUrl(closed) + "?password=hush"),
                "PostgreSQL at " + LocalPostgres.jdbcUrl(closed) + " can't be used");
        assertRefused(SluiceNode.serving(servers).setting("spring.data.redis.port", closed), "Redis can't be used");
    }

    @Test
    void aDatabaseThatIsNotUtf8GivesOneLine() {
        Servers servers = Installation.shared().servers();
        servers.jdbc()
                .sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
                .update();

        assertRefused(
                SluiceNode.serving(servers)
                        .setting("spring.datasource.url", servers.jdbcUrl().replaceFirst("postgres$", "latin")),
                "encoding is LATIN1");
    }

    @Test
    void localKeepsItsDataThroughKillNineRestartsItsServersAndLeavesNoProcessBehind() throws IOException {
        Path copy = Files.copy(
                Path.of(System.getProperty("sluice.jar")), Scratch.folder().resolve("sluice.jar"));
        try (SluiceNode node = new SluiceNode("local")
                .jar(copy)
                .setting("sluice.local.bundled", true)
                .environment(Map.of("SLUICE_ADMIN_KEY", ""))
                .start()) {
            Api admin = node.anonymous()
                    .withKey(Files.readString(node.dataDir().resolve("admin.key"))
                            .strip());
            Customer customer = Customer.create(admin);
            assertRefused(
                    new SluiceNode("local").setting("sluice.data-dir", node.dataDir()), "Another Sluice is using");

            List<ProcessHandle> children = node.process().descendants().toList();
            node.kill();
            awaitGone(children);
            node.start();

            customer.api().get("/webhook-deliveries").expect(200);
            for (String pidFile : List.of("postgres/data/postmaster.pid", "redis/redis.pid")) {
                long pid = Long.parseLong(
                        Files.readAllLines(node.dataDir().resolve(pidFile)).get(0));
                ProcessHandle server = node.process()
                        .descendants()
                        .filter(child -> child.pid() == pid)
                        .findAny()
                        .orElseThrow();
                server.destroyForcibly();
                server.onExit().join();
            }
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                customer.api().put("/devices/meter", Map.of("protocol", "push")).expect(200);
                customer.api()
                        .post("/values", List.of(Map.of("device", "meter", "point", "p", "value", 1)))
                        .expect(202);
            });

            children = node.process().descendants().toList();
            node.terminate();
            awaitGone(children);
            assertThat(node.output()).doesNotContain("ERROR");
        }
    }

    /** An orphan that has ended but that nobody has reaped yet shows no command. */
    private static void awaitGone(List<ProcessHandle> processes) {
        assertThat(processes).hasSizeGreaterThan(2);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> processes.stream()
                        .allMatch(process -> process.info().command().isEmpty()));
    }

    private static void assertRefused(SluiceNode node, String cause) {
        assertThat(node.launch().awaitExit()).isEqualTo(1);
        assertThat(node.output())
                .hasLineCount(1)
                .startsWith("sluice: ")
                .contains(cause)
                .doesNotContain("hush");
    }
}
