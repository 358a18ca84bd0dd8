package dev.sluice.system.console;

import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The demo, run from a copy of the jar outside the checkout. */
final class Demo {
    private static SluiceNode shared;

    private Demo() {}

    /** The one that the tests of pages share. They run in any order, so each names its own things. */
    static synchronized SluiceNode shared() {
        if (shared == null) {
            // Without a browser there is no point in waiting for the demo.
            ConsolePage.browser();
            try {
                shared = start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            // Killed, it could not stop the servers that it started.
            Scratch.closeAtExit(Demo::stopShared);
        }
        return shared;
    }

    static synchronized void stopShared() {
        if (shared != null) {
            shared.terminate();
            shared = null;
        }
    }

    static ConsolePage adminConsole() {
        return new ConsolePage(shared().address(), SluiceNode.ADMIN_KEY);
    }

    static ConsolePage acmeConsole() {
        return new ConsolePage(shared().address(), tenantKey(shared()));
    }

    static Api adminOf(String tenant) {
        return shared().admin().withHeader("Sluice-Tenant", tenant);
    }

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
