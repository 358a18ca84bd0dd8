package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlugInDrill {
    @Test
    void theExamplesActionRunsOnANodeAndItsDriverOnAnEdge() throws IOException {
        String loading = "-Dloader.path=" + Project.file("examples/plugin/target/example-plugin-1.0.jar");
        Path folder = Scratch.folder();
        Files.writeString(folder.resolve("temp"), "21500\n");
        try (Servers servers = Servers.start();
                SluiceNode node = SluiceNode.serving(servers).jvmOption(loading).start();
                SluiceNode edge = SluiceNode.edge(node.admin(), "attic", node.address())
                        .jvmOption(loading)
                        .launch()) {
            Api api = Customer.create(node.admin()).admin();
            api.put(
                            "/admin/actions/archive",
                            Map.of(
                                    "type",
                                    "write-file",
                                    "tenants",
                                    List.of("*"),
                                    "settings",
                                    Map.of("folder", folder.toString())))
                    .ok();
            api.put("/devices/sensors", Map.of("protocol", "folder", "path", folder.toString(), "site", "attic"))
                    .ok();
            api.send("PUT", "/devices/sensors/points", "text/csv", "name,file,scale\nleak,../secret,")
                    .expect(400);
            api.send("PUT", "/devices/sensors/points", "text/csv", "name,file,scale\nheat,temp,0.001")
                    .ok();

            String group = api.post("/task-groups?action=archive", List.of(Map.of("text", "Hello")))
                    .json()
                    .get("id")
                    .asString();

            assertThat(api.get("/task-groups/" + group + "?wait=60s")
                            .json()
                            .get("succeeded")
                            .asInt())
                    .isOne();
            assertThat(folder.resolve(group + "_0")).hasContent("Hello");
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(
                                    api.get("/values/latest?device=sensors").body())
                            .as(edge.output())
                            .contains("\"value\":21.5"));
        }
    }
}
