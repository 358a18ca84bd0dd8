package dev.sluice.system.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.standardwebhooks.Webhook;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Installation;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WebhooksIT {
    private static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("a secret of twenty-four b".getBytes(UTF_8));

    private final Installation sluice = Installation.shared();
    private final Customer customer = sluice.newCustomer();

    @AutoClose
    private final HttpTarget action = new HttpTarget();

    @AutoClose
    private final HttpTarget webhook = new HttpTarget();

    @Test
    void theReferenceLibraryTakesASecretWithoutThePrefixAsARawKey() throws Exception {
        sluice.admin()
                .put(
                        "/admin/actions/" + customer.name(),
                        Map.of(
                                "type",
                                "http",
                                "url",
                                action.url(),
                                "secret",
                                "a plain secret",
                                "tenants",
                                List.of(customer.name())))
                .ok();

        customer.api().post("/task-groups?action=" + customer.name(), "[{}]").expect(202);

        HttpTarget.Call call = await().atMost(Duration.ofMinutes(1))
                .until(action::calls, calls -> !calls.isEmpty())
                .get(0);
        long sentAt = Long.parseLong(call.headers().getFirst("webhook-timestamp"));
        assertThat(call.headers().getFirst("webhook-signature"))
                .isEqualTo(new Webhook("a plain secret".getBytes(UTF_8)).sign(call.id(), sentAt, call.body()));
    }

    @Test
    void aDeliveryIsSignedRetriedListedAndReplayed() throws Exception {
        webhook.behave(call -> Answer.of(webhook.calls().size() == 1 ? 500 : 204));
        sluice.admin()
                .put("/admin/tenants/" + customer.name(), Map.of("webhookUrl", webhook.url(), "webhookSecret", SECRET))
                .ok();
        sluice.admin()
                .put(
                        "/admin/actions/" + customer.name(),
                        Map.of("type", "http", "url", action.url(), "tenants", List.of(customer.name())))
                .ok();

        customer.api().post("/task-groups?action=" + customer.name(), "[{}]").expect(202);

        JsonNode delivery = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> customer.api()
                                .get("/webhook-deliveries?status=delivered")
                                .items(),
                        items -> !items.isEmpty())
                .get(0);
        assertThat(delivery.get("attempts").findValues("status"))
                .map(JsonNode::asInt)
                .containsExactly(500, 204);

        customer.api()
                .post("/webhook-deliveries/" + delivery.get("id").asString() + "/replay")
                .ok();

        await().atMost(Duration.ofMinutes(1)).until(() -> webhook.calls().size() == 3);
        for (HttpTarget.Call call : webhook.calls()) {
            new Webhook(SECRET)
                    .verify(call.body(), java.net.http.HttpHeaders.of(call.headers(), (name, value) -> true));
            assertThat(call.id()).isEqualTo(delivery.get("id").asString());
            assertThat(call.json().get("type").asString()).isEqualTo("task_group.finished");
        }
    }
}
