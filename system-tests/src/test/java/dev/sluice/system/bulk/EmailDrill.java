package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Mail to aiosmtpd, which demands a password. */
class EmailDrill {
    private static final String ACTION = """
            'type': 'email', 'from': 'Billing <billing@mail.example>', 'to': '{{item.name}} <{{item.email}}>', 'batchSize': 2,
            'subject': 'For {{item.name}}', 'text': '{{item.text}}', 'retry': {'firstDelay': '50ms'}""";

    @TempDir
    Path folder;

    @AutoClose
    private final Servers servers = Servers.start();

    @Test
    void eachItemIsOneMessageToOneRecipientAndIsJudgedByTheServersReply() throws IOException {
        Project.pythonModule("aiosmtpd");
        Project.pythonModule("openpyxl");
        int port = Ports.free();
        Path inbox = folder.resolve("inbox");
        Path script = new ClassPathResource("smtp_server.py", EmailDrill.class)
                .getFile()
                .toPath();
        try (Counterpart smtp = Counterpart.start(Project.PYTHON, script, port, inbox, "right");
                SluiceNode node = SluiceNode.serving(servers)
                        .roles("api,worker")
                        .environment(Map.of(
                                "SPRING_MAIL_HOST",
                                "127.0.0.1",
                                "SPRING_MAIL_PORT",
                                "" + port,
                                "SPRING_MAIL_USERNAME",
                                "sluice",
                                "SPRING_MAIL_PASSWORD",
                                "wrong"))) {
            Bulk bulk = new Bulk(Customer.create(node.start().admin()), "mail");
            assertThat(smtp.process().isAlive()).isTrue();
            bulk.define(ACTION).ok();
            for (String address : List.of(
                    "a@mail.example, b@mail.example",
                    "a@mail.example>, <b@mail.example",
                    "g:a@mail.example;",
                    "a@mail.example\nBcc: b@mail.example",
                    "a%b@mail.example",
                    "")) {
                assertThat(bulk.preview(List.of(item("A", address))).expect(400).detail())
                        .startsWith("line 1, email: must be one");
            }
            bulk.preview(List.of(item("A\r\nBcc: b@mail.example", "a@mail.example")))
                    .expect(400);
            assertThat(bulk.preview(List.of(item("A", "a@mail.example")))
                            .json()
                            .at("/requests/0/to")
                            .asString())
                    .isEqualTo("A <a@mail.example>");

            Group group = bulk.send(List.of(
                    item("Zoë\" <b@mail.example>, \"", "zoe@mail.example"),
                    item("U", "unknown@mail.example"),
                    item("L", "later@mail.example"),
                    item("C", "c@mail.example")));
            group.await("status", "paused");
            assertThat(group.read().get("waitingReason").asString()).isEqualTo("credentials-refused");
            node.terminate();
            node.environment(Map.of("SPRING_MAIL_PASSWORD", "right")).start();
            group.control("resume");

            assertThat(group.outcomes())
                    .containsExactly("succeeded", "smtp-550: 550 5.1.1 No such user", "succeeded", "succeeded");
            List<JsonNode> messages = Files.readAllLines(inbox).stream()
                    .map(JsonMapper.shared()::readTree)
                    .toList();
            assertThat(messages)
                    .map(message -> message.get("recipients").toString())
                    .containsExactlyInAnyOrder(
                            "[\"zoe@mail.example\"]", "[\"later@mail.example\"]", "[\"c@mail.example\"]");
            assertThat(messages)
                    .filteredOn(message ->
                            message.get("message-id").asString().equals("<" + group.id() + "_0@mail.example>"))
                    .singleElement()
                    .satisfies(message -> {
                        assertThat(message.get("subject").asString()).isEqualTo("For Zoë\" <b@mail.example>, \"");
                        assertThat(message.get("plain").asString().lines()).containsExactly("Grüße", ".", "{{id}}");
                    });
            assertThat(group.results(""))
                    .allMatch(result -> result.get("attempts").asInt() == 1);

            assertTeamMail(bulk, inbox);
            assertReport(bulk, inbox);
        }
    }

    private static void assertReport(Bulk bulk, Path inbox) throws IOException {
        Files.delete(inbox);
        bulk.define(
                        "'type': 'email', 'from': 'a@mail.example', 'to': 'owner@mail.example', 'subject': 'Report', 'text': '{{item.text}}'")
                .ok();
        bulk.api().put("/devices/meter", Map.of("protocol", "push")).ok();
        bulk.api()
                .put("/devices/meter/points", List.of(Map.of("name", "energy")))
                .ok();
        bulk.api()
                .put(
                        "/reports/daily",
                        Map.of(
                                "query",
                                Map.of(
                                        "points",
                                        List.of(Map.of("device", "*", "point", "*")),
                                        "aggregates",
                                        List.of("increase")),
                                "period",
                                "previous-day",
                                "cron",
                                "0 0 29 2 *",
                                "timeZone",
                                "UTC",
                                "action",
                                bulk.action()))
                .ok();

        bulk.send(List.of(Map.of("text", "x", "attachment", Map.of("name", "a.exe", "type", "a/b", "base64", "AAAA"))))
                .awaitAllSucceeded();
        bulk.api().post("/reports/daily/run").expect(202);

        Bulk.eventually(() -> Files.readAllLines(inbox).size() == 2);
        assertThat(Files.readAllLines(inbox).get(0)).doesNotContain("a.exe");
        assertThat(Files.readAllLines(inbox).get(1)).contains("meter/energy increase", "yellow: 1");
    }

    private static void assertTeamMail(Bulk bulk, Path inbox) throws IOException {
        Files.delete(inbox);
        bulk.define("""
    'type': 'email', 'from': 'a@mail.example', 'to': 'unknown@mail.example, {{item.email}}', 'subject': 'News', 'text': 'Hello',
    'html': '<p>{{item.name}}</p>', 'headers': {'List-Unsubscribe': '<https://mail.example/u?n={{item.name}}>'}""").ok();
        bulk.limit(Map.of("maxConcurrency", 1));
        Group group = bulk.send(Collections.nCopies(20, item("<b>&", "info@bücher.example")));
        group.awaitAllSucceeded();

        List<JsonNode> messages = Files.readAllLines(inbox).stream()
                .map(JsonMapper.shared()::readTree)
                .toList();
        assertThat(messages).hasSize(20);
        assertThat(messages.stream().map(message -> message.get("port")).distinct())
                .hasSizeLessThan(5);
        assertThat(messages.get(0).toString())
                .contains(
                        "[\"info@xn--bcher-kva.example\"]",
                        "<p>&lt;b&gt;&amp;</p>",
                        "<https://mail.example/u?n=%3Cb%3E%26>",
                        "Hello");
        assertThat(group.results("").get(0).at("/response/refused").toString()).contains("unknown@mail.example", "550");
    }

    private static Map<String, String> item(String name, String email) {
        return Map.of("name", name, "email", email, "text", "Grüße\n.\n{{id}}");
    }
}
