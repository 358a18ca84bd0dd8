package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadFaultsDrill {
    private static final int ROWS = 60_000;

    @Test
    void aLoadGoesOnAfterAKillAndAHandoverWithNoItemMissingOrDoubled() throws IOException {
        Path lines = Files.write(
                Scratch.folder().resolve("lines.txt"),
                IntStream.rangeClosed(1, ROWS).mapToObj(Integer::toString).toList());
        String loading = "-Dloader.path=" + Project.file("examples/plugin/target/example-plugin-1.0.jar");
        try (Servers servers = Servers.start();
                var target = new HttpTarget();
                SluiceNode api = SluiceNode.serving(servers)
                        .roles("api")
                        .jvmOption(loading)
                        .start();
                SluiceNode worker = SluiceNode.serving(servers)
                        .roles("worker")
                        .jvmOption(loading)
                        .start()) {
            Bulk bulk = Bulk.to(Customer.create(api.admin()), target.url(), Map.of("batchSize", 100));
            api.admin()
                    .put(
                            "/admin/sources/query",
                            SourcesIT.querying(
                                    servers, "*", "SELECT n AS text FROM generate_series(1, " + ROWS + ") n", "text"))
                    .ok();
            api.admin()
                    .put(
                            "/admin/sources/file",
                            Map.of(
                                    "type",
                                    "text-lines",
                                    "tenants",
                                    List.of("*"),
                                    "settings",
                                    Map.of("file", lines.toString())))
                    .ok();
            List<Group> groups = Stream.of("query", "file")
                    .map(source -> {
                        api.admin()
                                .put("/admin/resources/" + source, Map.of("ratePerSecond", 0.25))
                                .ok();
                        return bulk.accepted(
                                bulk.api().post("/task-groups?action=" + bulk.action() + "&source=" + source));
                    })
                    .toList();

            groups.forEach(group -> group.awaitProgress(1));
            worker.kill();
            int atKill = groups.get(0).count("total");
            worker.start();
            Bulk.eventually(() -> groups.get(0).count("total") > atKill);
            worker.terminate();
            worker.awaitExit();
            assertThat(groups).allMatch(group -> group.read().get("open").asBoolean());
            Stream.of("query", "file")
                    .forEach(source -> api.admin()
                            .put("/admin/resources/" + source, Map.of())
                            .ok());
            worker.start();

            for (Group group : groups) {
                group.awaitAllSucceeded();
                assertThat(group.results(""))
                        .map(result -> Integer.valueOf(result.at("/item/text").asString()))
                        .isEqualTo(IntStream.rangeClosed(1, ROWS).boxed().toList());
                assertThat(group.settledExecutions()).contains("FAILED", "COMPLETED");
            }
            Bulk.eventually(() -> servers.figure("SELECT count(*) FROM task_loads") == 0);
        }
    }

    @Test
    void aLoadOnAnotherNodeReadsNothingOfASourceThatWasPausedJustBefore() {
        try (Servers servers = Servers.start();
                var target = new HttpTarget();
                SluiceNode worker = SluiceNode.serving(servers).roles("worker").launch();
                SluiceNode api = SluiceNode.serving(servers).roles("api").start()) {
            worker.awaitReady();
            Bulk bulk = Bulk.to(Customer.create(api.admin()), target.url(), Map.of());
            api.admin()
                    .put("/admin/sources/query", SourcesIT.querying(servers, "*", "SELECT 1 AS n", "n"))
                    .ok();
            for (int round = 0; round < 5; round++) {
                api.admin().post("/admin/resources/query/pause").ok();
                Group group = bulk.accepted(bulk.api().post("/task-groups?action=" + bulk.action() + "&source=query"));

                await().during(Duration.ofMillis(500)).until(() -> group.count("total") == 0);
                api.admin().post("/admin/resources/query/resume").ok();
                group.awaitAllSucceeded();
            }
        }
    }
}
