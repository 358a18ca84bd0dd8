package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TenantsIT {
    private final Installation sluice = Installation.shared();
    private final Customer customer = sluice.newCustomer();
    private final String tenant = "/admin/tenants/" + customer.name();

    @Test
    void aKeyIsShownOnceStoredAsADigestAndDeadOnceRevoked() {
        JsonNode made = sluice.admin().post(tenant + "/keys").expect(201).json();
        String key = made.get("key").asString();
        Api api = sluice.node().anonymous().withKey(key);

        assertThat(made.get("scopes").valueStream().map(JsonNode::asString))
                .containsExactly("read", "submit", "ingest", "consume", "configure", "acknowledge");
        assertThat(sluice.admin().get(tenant + "/keys").ok().body())
                .contains(made.get("id").asString())
                .doesNotContain(key);
        assertThat(sluice.servers()
                        .jdbc()
                        .sql("SELECT string_agg(k::text, '') FROM api_keys k")
                        .query(String.class)
                        .single())
                .doesNotContain(key.substring(7));
        api.get("/webhook-deliveries").expect(200);

        sluice.admin().delete(tenant + "/keys/" + made.get("id").asString()).expect(204);

        api.get("/webhook-deliveries").expect(401);
    }

    @Test
    void anOmittedSecretIsKeptAndNullClearsIt() {
        assertThat(sluice.admin()
                        .put(tenant, "{\"webhookSecret\":\"hush-hush\"}")
                        .ok()
                        .body())
                .doesNotContain("hush");

        assertThat(sluice.admin()
                        .put(tenant, "{}")
                        .json()
                        .get("hasWebhookSecret")
                        .asBoolean())
                .isTrue();
        assertThat(sluice.admin()
                        .put(tenant, "{\"webhookSecret\":null}")
                        .json()
                        .get("hasWebhookSecret")
                        .asBoolean())
                .isFalse();
        assertThat(sluice.admin().get("/admin/audit?q=" + customer.name()).body())
                .contains("\"PUT\"")
                .doesNotContain("hush");
    }

    @Test
    void deletingATenantEndsItsKeys() {
        sluice.admin().delete(tenant).expect(204);

        customer.api().get("/webhook-deliveries").expect(401);
        customer.admin().get("/webhook-deliveries").expect(404);
    }

    @Test
    void aTenantThatIsMadeAgainInheritsNoAction() {
        String other = sluice.newCustomer().name();
        String action = "/admin/actions/of-" + other;
        sluice.admin()
                .put(
                        action,
                        Map.of(
                                "type",
                                "http",
                                "url",
                                "http://127.0.0.1:1/",
                                "secret",
                                "hush",
                                "tenants",
                                List.of(customer.name(), other)))
                .ok();

        sluice.admin().delete(tenant).expect(204);
        sluice.admin().post("/admin/tenants", Map.of("name", customer.name())).expect(201);

        customer.admin().post("/task-groups?action=of-" + other, "[{}]").expect(404);
        JsonNode kept = sluice.admin().get(action).ok().json();
        assertThat(kept.get("tenants").values()).map(JsonNode::asString).containsExactly(other);
        assertThat(kept.get("hasSecret").asBoolean()).isTrue();
    }

    @Test
    void aSearchIgnoresTheCaseOfAnyLetterAndTakesTextAsText() {
        customer.api()
                .put("/devices/" + Api.encode("Überwachung"), Map.of("protocol", "push"))
                .ok();
        customer.api()
                .post("/values", List.of(Map.of("device", "Überwachung", "point", "Überwärme (a.c)", "value", 1)))
                .ok();
        String group = customer.api()
                .post(
                        "/task-groups?action=point-write&startAt=2999-01-01T00:00:00Z&name="
                                + Api.encode("Überweisung"),
                        List.of(Map.of("device", "d", "point", "p", "value", 1)))
                .ok()
                .json()
                .get("id")
                .asString();
        String points = "/devices/" + Api.encode("Überwachung") + "/points?";

        for (String list :
                List.of("/devices?", points, "/task-groups?", "/admin/audit?tenant=" + customer.name() + "&")) {
            assertThat(customer.admin().get(list + "q=" + Api.encode("überw")).items())
                    .as(list)
                    .hasSize(list.contains("audit") ? 2 : 1);
            assertThat(customer.admin().get(list + "q=" + Api.encode("ü.erw")).items())
                    .as(list)
                    .isEmpty();
        }
        assertThat(customer.api().get(points + "q=" + Api.encode("ÄRME (A.")).items())
                .hasSize(1);
        customer.api().post("/task-groups/" + group + "/cancel").ok();
    }

    @Test
    void refusalsAreProblemsThatNameTheCause() {
        Response unknown = sluice.admin().put(tenant, "{\n\"webhook\": 1}").expect(400);

        assertThat(unknown.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(unknown.json().get("type").asString()).isEqualTo("urn:sluice:problem:invalid-input");
        assertThat(unknown.detail()).startsWith("line 2, webhook: is not a known field");
        assertThat(sluice.admin()
                        .put(tenant, Map.of("webhookUrl", "ftp://127.0.0.1"))
                        .expect(400)
                        .detail())
                .contains("not an http or https address");
        assertThat(sluice.admin()
                        .post("/admin/tenants", Map.of("name", customer.name()))
                        .expect(409)
                        .detail())
                .contains("already");
        assertThat(sluice.admin()
                        .post(tenant + "/keys", Map.of("name", "a\0b"))
                        .expect(400)
                        .detail())
                .contains("NUL");
        assertThat(sluice.admin().get("/admin/audit?cursor=abc").expect(400).detail())
                .startsWith("cursor:");
        sluice.admin().put(tenant, " ".repeat(1_100_000) + "{}").expect(413);
    }

    @Test
    void aListIsReadAPageAtATime() {
        sluice.newCustomer();
        Response first = sluice.admin().get("/admin/tenants?limit=1");
        Response second = sluice.admin()
                .get("/admin/tenants?limit=1&cursor=" + first.json().get("next").asString());

        assertThat(List.of(first.items().get(0), second.items().get(0)))
                .isEqualTo(sluice.admin().get("/admin/tenants?limit=2").items());
    }

    @Test
    void healthNeedsNoKeyAndMetricsNeedTheAdminKey() {
        sluice.node().anonymous().get("/actuator/health/liveness").expect(200);
        sluice.node().anonymous().get("/actuator/prometheus").expect(401);
        customer.api().get("/actuator/prometheus").expect(403);

        assertThat(sluice.admin().get("/actuator/prometheus").ok().body())
                .contains("sluice_server_up{server=\"redis\"} 1");
    }
}
