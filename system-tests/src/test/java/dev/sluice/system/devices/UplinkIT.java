package dev.sluice.system.devices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.edge.uplink.UplinkCall;
import dev.sluice.iot.edge.uplink.Wire;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.testing.Response;
import dev.sluice.testing.SluiceNode;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Speaks version 1 of the uplink by hand, as edges in the field do. A change that needs this test edited breaks them. */
class UplinkIT {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @AutoClose
    private final Site site = Site.shared();

    private final String place = "own-" + site.customer().name();
    private final String elsewhere = "other-" + site.customer().name();
    private final JsonNode key =
            site.admin().post("/admin/sites/" + place + "/keys").ok().json();
    private final String own = key.get("key").asString();
    private final String other = site.admin()
            .post("/admin/sites/" + elsewhere + "/keys")
            .ok()
            .json()
            .get("key")
            .asString();
    private JsonNode device;
    private long id;
    private long point;
    private String link;

    @BeforeEach
    void addDevice() throws Exception {
        site.device("meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "port", 1, "site", place));
        site.holding("meter", "name,address,writable\nsetpoint,0,true");
        device = call(own, "devices", "{}").get(0);
        id = device.at("/id/value").asLong();
        link = device.at("/definition/link").asString();
        point = call(own, "points", "{'devices': [%d]}", id)
                .at("/" + id + "/0/id/value")
                .asLong();
    }

    private HttpResponse<byte[]> post(String secret, String route, byte[] body) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(site.api().address().resolve("/uplink/v1/" + route))
                        .header("Authorization", "Bearer " + secret)
                        .header("Content-Type", "application/gzip")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(Wire.zip(body)))
                        .build(),
                HttpResponse.BodyHandlers.ofByteArray());
    }

    private JsonNode call(String secret, String route, byte[] body) throws Exception {
        HttpResponse<byte[]> reply = post(secret, route, body);
        assertThat(reply.statusCode()).as(new String(reply.body(), UTF_8)).isEqualTo(200);
        return Wire.JSON.readTree(Wire.unzip(reply.body()));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private JsonNode call(String secret, String route, String json, Object... values) throws Exception {
        return call(secret, route, json.formatted(values).replace('\'', '"').getBytes(UTF_8));
    }

    private JsonNode beat(String secret) throws Exception {
        return call(
                secret,
                "beat",
                "{'node': 'n', 'joining': true, 'offering': true, 'unknownYet': 1, 'state': {'id': '%s', 'host': 'h', 'version': '0.1.0', 'backlog': 7, 'dropped': 0, 'clockOffsetMs': -5}}",
                new UUID(0, 1));
    }

    /** One good whole number, measured a second ago. */
    private byte[] parcel(long number, long value) {
        byte[] series = new ByteSink()
                .octet(1)
                .signed(((System.currentTimeMillis() - 5000) << 1) | 1)
                .octet(2)
                .signed(value)
                .toArray();
        return new ByteSink()
                .unsigned(number)
                .signed(4000)
                .octet(0)
                .bytes(new ByteSink().unsigned(id).bytes(series).signed(point).toArray())
                .toArray();
    }

    private static String shape(JsonNode node) {
        return node.properties().stream()
                .map(field -> field.getKey() + (field.getValue().isObject() ? "(" + shape(field.getValue()) + ")" : ""))
                .collect(Collectors.joining(" "));
    }

    @Test
    void valuesAreTakenOnceAndOnlyFromTheirOwnSite() throws Exception {
        assertThat(call(other, "devices", "{}")).isEmpty();
        assertThat(call(other, "points", "{'devices': [%d]}", id).get(Long.toString(id)))
                .isEmpty();
        assertThat(call(other, "values", parcel(1, 666)).toString()).isEqualTo("{\"accepted\":0,\"refused\":1}");
        assertThat(call(own, "values", parcel(1, 42)).toString()).isEqualTo("{\"accepted\":1,\"refused\":0}");
        assertThat(call(own, "values", parcel(1, 42)).get("accepted").asInt()).isZero();
        assertThat(call(
                                own,
                                "values",
                                new ByteSink()
                                        .unsigned(2)
                                        .signed(0)
                                        .octet(0)
                                        .text("damaged")
                                        .toArray())
                        .get("refused")
                        .asInt())
                .isPositive();
        beat(own);
        call(
                own,
                "report-health",
                "{'reports': [{'id': %d, 'revision': %s, 'error': null, 'seen': 1}]}",
                id,
                device.get("revision"));
        call(
                other,
                "report-health",
                "{'reports': [{'id': %d, 'revision': %s, 'error': 'forged', 'seen': 0}]}",
                id,
                device.get("revision"));

        site.awaitLatest("meter", Map.of("setpoint", "42"));
        assertThat(site.api().get("/devices/meter").json().get("status").asString())
                .isEqualTo("online");
        assertThat(shape(device))
                .startsWith(
                        "id(value) tenant(id(value) name) name revision definition(protocol enabled site link pollInterval timeout heartbeat settings(");
        assertThat(shape(call(own, "points", "{'devices': [%d]}", id).at("/" + id + "/0")))
                .matches(
                        "id\\(value\\) definition\\(name unit scale offset deadband writable min max settings\\(.*\\) traits\\(description states noData validMin validMax pollInterval\\)\\)");
    }

    @Test
    void aWriteGoesOnlyToTheHolderOfItsLinkAndALateSettleEndsNoLaterLeave() throws Exception {
        String group = site.submit(List.of(Map.of("device", "meter", "point", "setpoint", "value", 17)));
        JsonNode pulse = Site.patiently()
                .until(() -> beat(own), reply -> !reply.get("linksWithWrites").isEmpty());
        assertThat(beat(other).get("linksWithWrites")).isEmpty();
        assertThat(call(other, "take-links", "{'node': 'n', 'links': ['%s']}", link))
                .isEmpty();
        assertThat(call(other, "next-writes", "{'link': '%s'}", link)).isEmpty();
        long epoch = call(own, "take-links", "{'node': 'n', 'links': ['%s']}", link)
                .at("/0/epoch")
                .asLong();
        JsonNode write = call(own, "next-writes", "{'link': '%s'}", link).get(0);
        String claim = "{'link': '%s', 'epoch': %d}".formatted(link, epoch);
        String advance = "{'claim': %s, 'write': %s, 'previous': '3', 'permit': '1m', 'flight': '1m'}";
        String settle = "{'claim': %s, 'write': %s, 'mark': %s, 'untouched': true}";

        call(other, "free-links", "{'claims': [%s]}", claim);
        call(other, "leave", "{'node': 'n'}");
        call(other, "end-write", "{'write': %s}", write.get("id"));
        assertThat(call(other, "advance-write", advance, claim, write.get("id"))
                        .get("kind")
                        .asString())
                .isEqualTo("not-now");
        assertThat(call(own, "is-superseded", "{'write': %s}", write.get("id")).asBoolean())
                .isFalse();
        JsonNode first = call(own, "advance-write", advance, claim, write.get("id"));
        call(own, "settle-write", settle, claim, write.get("id"), first.get("mark"));
        assertThat(call(own, "advance-write", advance, claim, write.get("id"))
                        .get("kind")
                        .asString())
                .isEqualTo("go");
        call(own, "settle-write", settle, claim, write.get("id"), first.get("mark"));
        assertThat(call(own, "advance-write", advance, claim, write.get("id"))
                        .get("kind")
                        .asString())
                .isEqualTo("not-now");
        call(
                own,
                "end-write",
                "{'write': %s, 'failure': 'refused', 'error': 'No.', 'readBack': null}",
                write.get("id"));

        assertThat(Site.outcome(site.results(group).get(0))).isEqualTo("refused");
        assertThat(shape(pulse)).startsWith("site now life devicesVersion holdingsVersion linksWithWrites questions");
        assertThat(shape(first)).startsWith("kind time mark");
        assertThat(shape(write))
                .startsWith(
                        "id device(value) revision point(value) sentBefore label(group index actor tenant device point value priority");
        assertThat(call(own, "holdings", "{}").toString())
                .isEqualTo("{'rows':[{'key':'%s','owner':'n','epoch':%d}],'candidates':['n']}"
                        .formatted(link, epoch)
                        .replace('\'', '"'));
        call(own, "free-links", "{'claims': [%s]}", claim);
        call(own, "forget-link", "{'link': '%s'}", link);
        assertThat(call(own, "holdings", "{}").get("rows")).isEmpty();
    }

    @Test
    void aQuestionIsAnsweredOnlyByItsOwnSite() throws Exception {
        CompletableFuture<Response> asked = CompletableFuture.supplyAsync(
                () -> site.api().post("/devices/meter/test-read", Map.of("point", "setpoint")));
        JsonNode question = Site.patiently()
                .until(() -> beat(own).get("questions"), open -> !open.isEmpty())
                .get(0);
        String answer =
                "{'question': %s, 'reply': {'result': {'value': %d}, 'status': 200, 'type': '', 'detail': '', 'errors': []}}";

        assertThat(call(other, "take-question", "{'question': %s}", question.get("id"))
                        .asBoolean())
                .isFalse();
        assertThat(call(own, "take-question", "{'question': %s}", question.get("id"))
                        .asBoolean())
                .isTrue();
        call(other, "answer-question", answer, question.get("id"), 666);
        beat(own);
        call(own, "answer-question", answer, question.get("id"), 42);

        assertThat(asked.join().ok().json().get("value").asInt()).isEqualTo(42);
        assertThat(shape(question)).startsWith("id kind protocol link device(value) revision body");
    }

    @Test
    void everyCallRefusesAnyKeyButALiveSiteKey() throws Exception {
        String tenantKey = site.api().headers().get("Authorization").replace("Bearer ", "");
        List<String> routes = Stream.concat(
                        Stream.of(UplinkCall.class.getPermittedSubclasses()).map(UplinkCall::routeOf),
                        Stream.of("values"))
                .toList();

        site.admin()
                .delete("/admin/sites/" + place + "/keys/" + key.get("id").asString())
                .expect(204);

        for (String route : routes) {
            assertThat(post(own, route, new byte[0]).statusCode()).as(route).isEqualTo(401);
            assertThat(post(tenantKey, route, new byte[0]).statusCode())
                    .as(route)
                    .isEqualTo(403);
            assertThat(post(SluiceNode.ADMIN_KEY, route, new byte[0]).statusCode())
                    .as(route)
                    .isEqualTo(403);
        }
        assertThat(post(other, "devices", new byte[9 << 20]).statusCode()).isEqualTo(413);
    }
}
