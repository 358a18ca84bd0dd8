package dev.sluice.system.console;

import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The demo, run from a copy of the jar outside the checkout. */
final class Demo {
    private Demo() {}

    static SluiceNode start() throws IOException {
        Path copy = Files.copy(
                Path.of(System.getProperty("sluice.jar")), Scratch.folder().resolve("sluice.jar"));
        SluiceNode node = new SluiceNode("demo").jar(copy).start();
        await().atMost(Duration.ofMinutes(2)).until(() -> node.output().contains("Try it:"));
        return node;
    }

    static String tenantKey(SluiceNode demo) {
        return demo.output().replaceFirst("(?s).*Tenant key +(\\S+).*", "$1");
    }
}
