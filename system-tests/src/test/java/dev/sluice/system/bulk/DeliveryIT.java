package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Events;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DeliveryIT {

    private final HttpTarget target = new HttpTarget();

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void everyItemArrivesOnceAndIsListedInOrder() {
        Group group = Bulk.to(target, Map.of()).submit(5000);

        group.awaitAllSucceeded();

        assertThat(target.calls().stream().map(HttpTarget.Call::id).collect(Collectors.toSet()))
                .hasSize(5000)
                .hasSameSizeAs(target.calls());
        List<JsonNode> results = group.results("");
        assertThat(results.stream().map(result -> result.at("/item/n").asInt()))
                .isEqualTo(IntStream.range(0, 5000).boxed().toList());
        assertThat(results.get(7)).hasToString("""
                {"index":7,"line":8,"status":"succeeded","attempts":1,"errorCode":null,"error":null,"response":null,"item":{"n":7}}""");
        assertThat(group.settledExecutions()).containsExactly("COMPLETED");
        JsonNode steps = group.api().all(group.path() + "/executions").get(0).get("steps");
        assertThat(steps.findValuesAsString("name")).containsExactly("process", "report");
        assertThat(List.of(
                        steps.at("/0/readCount").asInt(),
                        steps.at("/0/writeCount").asInt()))
                .containsOnly(5000);
    }

    @Test
    void aCallIsSignedAndCarriesTheItemUnchanged() throws GeneralSecurityException {
        String item = "{\"big\":12345678901234567890.10,\"text\":\"é\\u0000\\n\\ud83d 😀\"}";
        Bulk bulk = Bulk.to(target, Map.of("secret", "a secret", "headers", Map.of("X-Team", "billing")));
        Group group = bulk.accepted(bulk.upload("", Bulk.NDJSON, item));
        group.awaitAllSucceeded();

        HttpTarget.Call call = target.calls().get(0);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec("a secret".getBytes(UTF_8), "HmacSHA256"));
        byte[] signature = mac.doFinal(
                (call.id() + "." + call.headers().getFirst("webhook-timestamp") + "." + call.body()).getBytes(UTF_8));
        assertThat(call.headers().getFirst("webhook-signature"))
                .isEqualTo("v1," + Base64.getEncoder().encodeToString(signature));
        assertThat(call.headers().getFirst("X-Team")).isEqualTo("billing");
        assertThat(call.body())
                .isEqualTo(
                        "{\"id\":\"%s\",\"taskGroupId\":\"%s\",\"tenant\":\"%s\",\"attempt\":1,\"index\":0,\"item\":%s}",
                        call.id(), group.id(), bulk.customer().name(), item);
    }

    @Test
    void repliesDecideWhatIsRetriedAndWhatFails() {
        target.behave(call -> switch (call.json().get("index").asInt()) {
            case 0 -> new Answer(201, Map.of(), "{\"ticket\": 1.50}");
            case 1 -> Answer.of(call.json().get("attempt").asInt() == 1 ? 500 : 200);
            case 2 -> new Answer(500, Map.of(), "=broken\0");
            case 3 -> new Answer(302, Map.of("Location", target.url() + "elsewhere"), "");
            case 4 -> new Answer(200, Map.of(), "x".repeat(5_000_000));
            default -> Answer.of(404);
        });
        Group group = Bulk.to(target, Map.of("maxAttempts", 2)).submit(7);

        assertThat(group.awaitEnd().get("failed").asInt()).isEqualTo(4);

        List<JsonNode> results = group.results("");
        assertThat(results.stream()
                        .map(result -> result.get("attempts") + " "
                                + result.get("errorCode").asString("ok")))
                .containsExactly("1 ok", "2 ok", "2 http-500", "1 http-302", "1 ok", "1 http-404", "1 http-404");
        assertThat(results.get(0).at("/response/ticket").asDouble()).isEqualTo(1.5);
        assertThat(results.get(2).get("response").asString()).isEqualTo("=broken\0");
        assertThat(results.get(4).get("response").asString()).hasSize(4097);
        assertThat(target.calls()).hasSize(9).allMatch(call -> call.path().equals("/"));
        assertThat(group.results("?status=failed&limit=3"))
                .extracting(result -> result.get("index").asInt())
                .containsExactly(2, 3, 5);
        assertThat(group.api().get(group.path() + "/failures").items().get(0)).hasToString("""
                {"errorCode":"http-404","error":"the target answered 404","count":2,"firstIndex":5,"response":null}""");
    }

    @Test
    void aCallEndsAtItsDeadline() {
        target.behave(new Turnstile());
        Group group =
                Bulk.to(target, Map.of("timeout", "200ms", "maxAttempts", 1)).submit(1);

        group.awaitEnd();

        assertThat(group.results("").get(0).get("errorCode").asString()).isEqualTo("timeout");
    }

    @Test
    void aBatchMayFailSomeOfItsItemsAndTheCsvIsSafeToOpen() {
        target.behave(call -> new Answer(
                200,
                Map.of(),
                call.json().at("/items/0/index").asInt() == 100
                        ? "{\"failures\": [{\"index\": 107, \"error\": \"=1+1\"}]}"
                        : ""));
        Group group = Bulk.to(target, Map.of("batchSize", 100)).submit(1050);

        assertThat(group.awaitEnd().get("succeeded").asInt()).isEqualTo(1049);

        assertThat(target.calls())
                .extracting(call -> call.json().get("items").size())
                .hasSize(11)
                .containsOnly(100, 50);
        assertThat(group.api()
                        .withHeader("Accept", "text/csv")
                        .get(group.path() + "/results?status=failed")
                        .body()
                        .lines())
                .containsExactly(
                        "index,status,attempts,errorCode,error,response,item",
                        "107,failed,1,rejected,'=1+1,,\"{\"\"n\"\":107}\"");
    }

    @Test
    void theTenantHearsOfProgressAndOfTheEnd() {
        Turnstile turnstile = new Turnstile();
        target.behave(turnstile);
        Bulk bulk = Bulk.to(target, Map.of());
        try (HttpTarget webhook = new HttpTarget()) {
            bulk.customer()
                    .admin()
                    .put(
                            "/admin/tenants/" + bulk.customer().name(),
                            Map.of("webhookUrl", webhook.url(), "webhookSecret", "a secret"))
                    .ok();
            Group group = bulk.submit(20);
            try (Events events = bulk.api().events(group.path() + "/events")) {
                events.awaitEvent(event -> event.get("status").asString().equals("running"));
                turnstile.letAllPass();
                events.awaitEvent(event -> event.get("status").asString().equals("completed"));
                Bulk.eventually(events::hasEnded);
            }

            Bulk.eventually(() -> !webhook.calls().isEmpty());
            HttpTarget.Call call = webhook.calls().get(0);
            assertThat(call.json().get("type").asString()).isEqualTo("task_group.finished");
            assertThat(call.json().get("data")).isEqualTo(group.read());
            assertThat(call.headers().getFirst("webhook-signature")).startsWith("v1,");
        }
    }
}
