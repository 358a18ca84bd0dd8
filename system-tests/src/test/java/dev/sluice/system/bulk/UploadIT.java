package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class UploadIT {

    private static final Map<String, Object> SCHEMA = Map.of(
            "type", "object",
            "required", List.of("name"),
            "properties", Map.of("age", Map.of("type", "integer", "minimum", 0), "member", Map.of("type", "boolean")));

    private final HttpTarget target = new HttpTarget();
    private final Bulk bulk = Bulk.to(target, Map.of());

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,age,member,zip\n\"Zoë\nB\",41,true,007\nAl,,false,\n",
                "\uFEFFname,age,member,zip\r\n\r\n\"Zoë\nB\",41,TRUE,007\r\n,,,\r\nAl,,FALSE,",
                "name;age;member;zip;\n\"Zoë\nB\"; 41;true;007;\nAl;;false;;\n",
                "name\tage\tmember\tzip\n\"Zoë\nB\"\t41\ttrue\t007\nAl\t\tfalse\n"
            })
    void aTableGivesTheSameItemsHoweverItWasSaved(String file) {
        bulk.register(target.url(), Map.of("itemSchema", SCHEMA)).ok();

        JsonNode preview = bulk.api()
                .send("POST", "/task-groups/preview?action=" + bulk.action(), "text/csv", file)
                .ok()
                .json();

        assertThat(preview).hasToString("""
                {"total":2,"items":[{"name":"Zoë\\nB","age":41,"member":true,"zip":"007"},{"name":"Al","member":false,"zip":""}]}""");
        assertNothingStored();
    }

    @Test
    void aNumberThatCouldBeAThousandTimesLargerIsNotGuessed() {
        bulk.register(
                        target.url(),
                        Map.of("itemSchema", Map.of("properties", Map.of("amount", Map.of("type", "number")))))
                .ok();
        String file = "email;amount\na@example.com;1.250\n";

        assertThat(bulk.upload("", "text/csv", file).expect(400).detail())
                .startsWith("line 2, amount: 1.250 could have");
        assertThat(amounts(file, "&decimal=point")).containsExactly(1.25);
        assertThat(amounts(file + "b@example.com;1.250,5\n", "&decimal=comma")).containsExactly(1250.0, 1250.5);
        assertThat(amounts(file + "b@example.com;2.5\n", "")).containsExactly(1.25, 2.5);
        assertThat(amounts(file.replace(';', ','), "")).containsExactly(1.25);
        assertThat(bulk.api()
                        .send(
                                "POST",
                                "/task-groups?action=point-write",
                                "text/csv",
                                "device;point;value\nahu;limit;1.250")
                        .expect(400)
                        .detail())
                .startsWith("line 2, value: 1.250 could have");
        assertNothingStored();
    }

    @Test
    void aRepeatedKeyIsRefusedWhereverJsonIsRead() {
        bulk.register(target.url(), Map.of("itemSchema", Map.of("properties", Map.of("n", Map.of("maximum", 10)))))
                .ok();
        bulk.api().put("/devices/meter", Map.of("protocol", "push")).ok();

        assertThat(List.of(
                        bulk.upload("", "application/json", "[{\"n\": 999, \"n\": 1}]"),
                        bulk.upload("", Bulk.NDJSON, "{\"deep\": [{\"n\": 999, \"n\": 1}]}"),
                        bulk.api()
                                .post(
                                        "/values",
                                        "[{\"device\": \"meter\", \"point\": \"p\", \"value\": 1, \"value\": 2}]"),
                        bulk.api()
                                .put(
                                        "/devices/meter",
                                        "{\"protocol\": \"push\", \"enabled\": false, \"enabled\": true}")))
                .allSatisfy(reply -> assertThat(reply.expect(400).detail()).contains("is repeated"));
        assertNothingStored();
    }

    @Test
    void anArrayAndATableRunLikeNdjson() {
        for (Response reply : List.of(
                bulk.upload("", "application/json", "[{\"n\": \"1\"},\n {\"n\": \"2\"}]"),
                bulk.upload("", "text/csv", "n\n1\n2\n"))) {
            Group group = bulk.accepted(reply);
            group.awaitAllSucceeded();

            assertThat(reply.header("Location")).endsWith(group.path());
            assertThat(group.results(""))
                    .extracting(result -> result.get("item").toString())
                    .containsExactly("{\"n\":\"1\"}", "{\"n\":\"2\"}");
        }
    }

    @Test
    void aMalformedUploadNamesItsLineAndStoresNothing() {
        Response refusal = bulk.upload("", Bulk.NDJSON, Bulk.items(60_000) + "{\"n\": oops}\n");

        assertThat(refusal.expect(400).json().at("/errors/0/line").asInt()).isEqualTo(60_001);
        assertNothingStored();
    }

    @Test
    void theSchemaNamesEachLineAndField() {
        bulk.register(target.url(), Map.of("itemSchema", SCHEMA)).ok();

        JsonNode errors = bulk.upload("", Bulk.NDJSON, "{\"name\":\"a\"}\n{\"name\":\"b\",\"age\":-1}\n\n{}\n[1]")
                .expect(400)
                .json()
                .get("errors");

        bulk.upload("", "text/csv", "name,age\na," + "[".repeat(500) + "]".repeat(500))
                .expect(400);
        assertThat(errors.valueStream()
                        .map(error ->
                                error.get("line") + " " + error.path("field").asString("")))
                .containsExactly("2 age", "4 name", "5 ");
    }

    @Test
    void aSmallUploadIsReadAsAnotherNodeHasJustDefinedItsAction() {
        Bulk model = Bulk.to(target, Map.of("itemSchema", SCHEMA, "batchSize", 2));
        Bulk lenient = Bulk.to(target, Map.of());
        String named = "{\"name\":\"a\"}\n";
        for (int round = 0; round < 3; round++) {
            defineElsewhereLike(model);
            bulk.upload("", Bulk.NDJSON, "{}").expect(400);
            defineElsewhereLike(lenient);
            bulk.accepted(bulk.upload("", Bulk.NDJSON, "{}")).awaitAllSucceeded();
            defineElsewhereLike(model);
            bulk.accepted(bulk.upload("", Bulk.NDJSON, named.repeat(2))).awaitAllSucceeded();
        }

        assertThat(target.calls()).hasSize(6);
        assertThat(bulk.customer()
                        .admin()
                        .all("/admin/audit?q=/task-groups/&tenant="
                                + bulk.customer().name()))
                .hasSize(6);
    }

    @Test
    void inputThatIsEmptyAmbiguousOrPastALimitIsRefused() {
        bulk.upload("", Bulk.NDJSON, "\n").expect(400);
        bulk.upload("", "text/csv", "only,a,header\n").expect(400);
        assertThat(bulk.upload("", "text/csv", "a,a\n1,2\n").expect(400).detail())
                .contains("two columns");
        bulk.upload("&name=a%00b", Bulk.NDJSON, "{}").expect(400);
        bulk.upload("&priority=urgent", Bulk.NDJSON, "{}").expect(400);
        bulk.upload("", "application/pdf", "{}").expect(415);
        bulk.upload("", Bulk.NDJSON, "{\"a\":\"" + "é".repeat(140_000) + "\"}").expect(413);
        bulk.upload("", Bulk.NDJSON, "{\"a\":".repeat(70) + "1" + "}".repeat(70))
                .expect(413);
        assertNothingStored();
    }

    @Test
    void anIdempotencyKeyReturnsItsGroupAndRefusesAnyOtherRequest() throws IOException {
        Api api = bulk.api().withHeader("Idempotency-Key", "once");
        String path = "/task-groups?action=" + bulk.action();
        ByteArrayOutputStream gzipped = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(gzipped)) {
            out.write(Bulk.items(3).getBytes(UTF_8));
        }
        api.send("POST", path, Bulk.NDJSON, "{oops").expect(400);

        Group group = bulk.accepted(api.send("POST", path, Bulk.NDJSON, Bulk.items(3)));

        assertThat(bulk.accepted(api.withHeader("Content-Encoding", "gzip")
                        .send("POST", path, Bulk.NDJSON, gzipped.toByteArray())))
                .isEqualTo(group);
        api.send("POST", path, Bulk.NDJSON, Bulk.items(4)).expect(422);
        api.send("POST", path + "&priority=high", Bulk.NDJSON, Bulk.items(3)).expect(422);
        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSize(3);
        Bulk other = bulk.as(Installation.shared().newCustomer());
        other.accepted(other.api().withHeader("Idempotency-Key", "once").send("POST", path, Bulk.NDJSON, Bulk.items(4)))
                .awaitAllSucceeded();
    }

    @Test
    void anUploadInProgressHoldsItsKeyUntilItBreaksOff() throws IOException {
        Api api = bulk.api().withHeader("Idempotency-Key", "slow");
        String path = "/api/v1/task-groups?action=" + bulk.action();
        try (Socket slow =
                new Socket(InetAddress.getLoopbackAddress(), api.address().getPort())) {
            slow.getOutputStream()
                    .write(String.join(
                                    "\r\n",
                                    "POST " + path + " HTTP/1.1",
                                    "Host: localhost",
                                    "Authorization: " + api.headers().get("Authorization"),
                                    "Idempotency-Key: slow",
                                    "Content-Type: " + Bulk.NDJSON,
                                    "Content-Length: 1000",
                                    "",
                                    Bulk.items(2))
                            .getBytes(UTF_8));
            Bulk.eventually(() -> uploadsInProgress() == 1);

            api.send("POST", path, Bulk.NDJSON, Bulk.items(5)).expect(409);
        }

        Bulk.eventually(() -> uploadsInProgress() == 0);
        assertNothingStored();
        bulk.accepted(api.send("POST", path, Bulk.NDJSON, Bulk.items(5))).awaitAllSucceeded();
    }

    private List<Double> amounts(String file, String parameters) {
        return bulk
                .api()
                .send("POST", "/task-groups/preview?action=" + bulk.action() + parameters, "text/csv", file)
                .ok()
                .json()
                .findValues("amount")
                .stream()
                .map(JsonNode::doubleValue)
                .toList();
    }

    private void defineElsewhereLike(Bulk model) {
        Installation.shared()
                .servers()
                .jdbc()
                .sql("""
                WITH changed AS (
                    UPDATE bulk_actions SET registration = (SELECT replace(registration, name, :name) FROM bulk_actions WHERE name = :model) WHERE name = :name)
                UPDATE config_versions SET version = version + 1 WHERE topic = 'bulk-actions'""")
                .params(Map.of("name", bulk.action(), "model", model.action()))
                .update();
    }

    private int uploadsInProgress() {
        return Installation.shared()
                .servers()
                .jdbc()
                .sql("SELECT count(*) FROM task_uploads JOIN tenants ON id = tenant_id WHERE name = ?")
                .param(bulk.customer().name())
                .query(Integer.class)
                .single();
    }

    private void assertNothingStored() {
        assertThat(bulk.api().get("/task-groups").items()).isEmpty();
        assertThat(uploadsInProgress()).isZero();
        assertThat(Installation.shared()
                        .servers()
                        .jdbc()
                        .sql(
                                "SELECT count(*) FROM task_chunks WHERE group_key NOT IN (SELECT key FROM task_groups UNION SELECT key FROM task_uploads)")
                        .query(Integer.class)
                        .single())
                .isZero();
    }
}
