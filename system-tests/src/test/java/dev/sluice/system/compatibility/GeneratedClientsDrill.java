package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Programs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The clients in {@code examples}, which are generated from the checked-in document. */
class GeneratedClientsDrill {
    @Test
    void theJavaClientRunsAGroupAndAPull() {
        runs("java-client", Programs.JAVA, "-cp", "target/classes:target/dependency/*", "com.example.Main");
    }

    @Test
    void theTypeScriptClientRunsAGroupAndAPull() {
        runs("typescript-client", Project.program("npm").toString(), "start");
    }

    private static void runs(String example, String... command) {
        Installation sluice = Installation.shared();
        try (HttpTarget target = new HttpTarget()) {
            String tenant = sluice.newCustomer().name();
            sluice.admin()
                    .put(
                            "/admin/actions/send-message",
                            Map.of("type", "http", "url", target.url(), "tenants", List.of(tenant)))
                    .ok();
            String key = sluice.admin()
                    .post(
                            "/admin/tenants/" + tenant + "/keys",
                            Map.of("scopes", List.of("read", "submit", "ingest", "consume", "configure")))
                    .ok()
                    .json()
                    .get("key")
                    .asString();
            var program = new ProcessBuilder(command)
                    .directory(Project.file("examples/" + example).toFile());
            program.environment()
                    .putAll(Map.of("SLUICE_URL", sluice.node().address().toString(), "SLUICE_KEY", key));

            assertThat(Programs.run(program)).endsWith("2 succeeded\nflow is 61.5\n");
            assertThat(target.calls()).hasSize(2);
        }
    }
}
