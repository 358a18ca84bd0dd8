package dev.sluice.system.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SubmitCommandIT {
    private final Installation sluice = Installation.shared();
    private final Customer customer = sluice.newCustomer();
    private final String action = "send-" + customer.name();
    private final Path folder = Scratch.folder();

    @AutoClose
    private final HttpTarget target =
            new HttpTarget(call -> HttpTarget.Answer.of(call.body().contains("nobody") ? 422 : 200));

    @BeforeEach
    void register() throws IOException {
        sluice.admin()
                .put(
                        "/admin/actions/" + action,
                        Map.of("type", "http", "url", target.url(), "tenants", List.of(customer.name())))
                .ok();
        Files.writeString(folder.resolve("good.csv"), "to\nA\nB\n");
    }

    @Test
    void aFailedItemGivesExitCode1AndItsRow() throws IOException {
        Files.writeString(folder.resolve("people.csv"), "to;town\nA;Köln\nnobody;Graz\n");

        CommandRun run = submit(sluice.node().address().toString(), "people.csv", "--failed", "failed.csv")
                .exitsWith(1);

        assertThat(run.errors()).contains("1 succeeded, 1 failed").doesNotContain("\r");
        assertThat(customer.api()
                        .get("/task-groups/" + run.output().strip())
                        .json()
                        .get("total")
                        .asInt())
                .isEqualTo(2);
        assertThat(folder.resolve("failed.csv"))
                .content(UTF_8)
                .contains("nobody", "Graz")
                .doesNotContain("Köln");
    }

    @Test
    void aSourceTakesParametersAndALoadThatFailsGivesExitCode1() {
        try (var pages = new HttpTarget(call -> call.path().endsWith("Graz")
                ? HttpTarget.Answer.json(200, "[{'to': 'A'}, {'to': 'nobody'}]")
                : HttpTarget.Answer.of(404))) {
            sluice.admin()
                    .put(
                            "/admin/sources/" + action,
                            Map.of(
                                    "type",
                                    "rest",
                                    "url",
                                    pages.url() + "{{params.town}}",
                                    "itemsFrom",
                                    "",
                                    "tenants",
                                    List.of(customer.name())))
                    .ok();
            String address = sluice.node().address().toString();

            submit(address, "--source", action, "--with", "town=Graz", "--failed", "failed.csv")
                    .exitsWith(1);
            CommandRun lost = submit(address, "--source", action, "--with", "town=Atlantis", "--watch")
                    .exitsWith(1);

            assertThat(folder.resolve("failed.csv"))
                    .content(UTF_8)
                    .contains("nobody")
                    .doesNotContain("A,");
            assertThat(lost.errors()).contains("The load failed", "404");
        }
    }

    @Test
    void aLostReplyIsAskedForAgainAndMakesOneGroup() throws IOException {
        var submissions = new AtomicInteger();
        // A proxy that passes everything on, and loses the first answer to an upload.
        try (HttpTarget proxy = new HttpTarget(call -> {
            Api api = customer.admin();
            boolean uploads = call.method().equals("POST");
            Response reply = uploads
                    ? api.withHeader("Idempotency-Key", call.headers().getFirst("Idempotency-Key"))
                            .send("POST", call.path(), "text/csv", call.body())
                    : api.get(call.path());
            return uploads && submissions.incrementAndGet() == 1
                    ? HttpTarget.Answer.of(502)
                    : new HttpTarget.Answer(reply.status(), Map.of("Content-Type", "application/json"), reply.body());
        })) {
            assertThat(submit(proxy.url(), "good.csv", "--watch").exitsWith(0).errors())
                    .contains("Trying again.", "completed: 2 succeeded");
        }

        assertThat(submissions).hasValue(2);
        assertThat(customer.api().get("/task-groups").items()).hasSize(1);
        assertThat(target.calls()).hasSize(2);
    }

    @Test
    void mistakesAreNamed() throws IOException {
        String url = sluice.node().address().toString();
        Files.writeString(folder.resolve("broken.ndjson"), "{\"to\": 1}\n{\"to\"\n");

        assertThat(submit(url, "missing.csv").exitsWith(1).errors())
                .isEqualTo("sluice: There is no file missing.csv.\n");
        assertThat(submit(url, "broken.ndjson").exitsWith(1).errors()).contains("line 2");
        assertThat(submit(target.url(), "good.csv").exitsWith(1).errors()).contains("not as Sluice does");
        assertThat(submit(url, "good.csv", "--wacth").exitsWith(2).errors()).contains("--watch");
        assertThat(customer.api().get("/task-groups").items()).isEmpty();
    }

    @Test
    void helpNeedsNoServer() {
        assertThat(CommandRun.start(folder, Map.of(), "--help").exitsWith(0).output())
                .contains("submit", "export", "apply", "serve");
        assertThat(CommandRun.start(folder, Map.of(), "apply", "--help")
                        .exitsWith(0)
                        .output())
                .contains("--prune", "${NAME}");
    }

    private CommandRun submit(String url, String... arguments) {
        String[] all = Stream.concat(
                        Stream.of("submit", "--action", action, "--tenant", customer.name()), Stream.of(arguments))
                .toArray(String[]::new);
        return CommandRun.start(folder, Map.of("SLUICE_URL", url, "SLUICE_KEY", SluiceNode.ADMIN_KEY), all);
    }
}
