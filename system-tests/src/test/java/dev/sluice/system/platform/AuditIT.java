package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AuditIT {

    private final Installation sluice = Installation.shared();
    private final Customer customer = sluice.newCustomer();
    private final Customer bystander = sluice.newCustomer();
    private final String tenant = "/admin/tenants/" + customer.name();

    @Test
    void aChangeIsFiledUnderTheTenantThatItConcerns() {
        String resource = "/admin/resources/" + customer.name();
        String group = "/task-groups/"
                + customer.api()
                        .post(
                                "/task-groups?action=point-write&startAt=2999-01-01T00:00:00Z",
                                List.of(Map.of("device", "d", "point", "p", "value", 1)))
                        .ok()
                        .json()
                        .get("id")
                        .asString();

        bystander.admin().put(resource, Map.of("ratePerSecond", 5)).ok();
        bystander
                .admin()
                .put(tenant, Map.of("webhookUrl", "http://127.0.0.1:1/"))
                .ok();
        bystander.admin().put(tenant, Map.of()).ok();
        sluice.admin().post(group + "/cancel").ok();

        assertThat(lines(customer))
                .containsExactly(
                        "POST " + group + "/cancel",
                        "PUT " + tenant,
                        "PUT " + tenant,
                        "POST " + group,
                        "POST " + tenant + "/keys",
                        "POST " + tenant);
        assertThat(lines(bystander)).hasSize(2);
        assertThat(latest(resource).get("tenant").isNull()).isTrue();
    }

    @Test
    void anEntrySaysWhatChangedAndHoldsNoSecret() {
        String action = "/admin/actions/" + customer.name();
        Map<String, Object> body = new HashMap<>(Map.of(
                "type",
                "http",
                "url",
                "http://127.0.0.1:1/?token=hush",
                "tenants",
                List.of("*"),
                "secret",
                "hush",
                "headers",
                Map.of("Authorization", "hush")));
        sluice.admin().put(action, body).ok();
        body.putAll(Map.of("maxAttempts", 2, "secret", "hush-2", "headers", Map.of("Authorization", "********")));
        sluice.admin().put(action, body).ok();
        assertThat(latest(action).get("detail")).hasToString("""
                {"changes":{"maxAttempts":{"from":5,"to":2},"secret":{"to":"********"}}}""");

        sluice.admin().delete(action).ok();
        assertThat(latest(action).at("/detail/changes/url/from").asString()).isEqualTo("http://127.0.0.1:1/?********");

        JsonNode key = sluice.admin()
                .post(tenant + "/keys", Map.of("name", "billing", "scopes", List.of("read")))
                .ok()
                .json();
        assertThat(latest(tenant + "/keys").get("detail").toString())
                .contains("billing", "read", key.get("id").asString());
        sluice.admin()
                .post("/admin/tenants", Map.of("name", customer.name() + "-2", "webhookSecret", "hush"))
                .ok();
        assertThat(sluice.admin().get("/admin/audit?q=" + customer.name()).body())
                .doesNotContain("hush", key.get("key").asString());
    }

    @Test
    void aDeviceShowsItsSettingsAndADryRunOrARefusalLeavesNoEntry() {
        customer.api().put("/devices/meter", Map.of("protocol", "push")).ok();
        customer.api()
                .put("/devices/meter", Map.of("protocol", "push", "enabled", false))
                .ok();
        customer.api()
                .send("PUT", "/devices/meter/points?dryRun=1", "text/csv", "name\npower")
                .ok();
        customer.api().put("/devices/meter", Map.of("protocol", "smoke")).expect(400);

        assertThat(sluice.admin()
                        .get("/admin/audit?limit=1&tenant=" + customer.name())
                        .items()
                        .get(0)
                        .get("detail"))
                .hasToString("""
                {"changes":{"enabled":{"from":true,"to":false}}}""");
    }

    @Test
    void aChangedTokenAddressShowsAndIsFoundAndKeysHaveTheirNames() {
        String action = "/admin/actions/" + customer.name();
        for (String place : List.of("old", "new")) {
            sluice.admin()
                    .put(
                            action,
                            Map.of(
                                    "type",
                                    "rest",
                                    "url",
                                    "http://127.0.0.1:1/",
                                    "tenants",
                                    List.of(),
                                    "auth",
                                    Map.of(
                                            "type",
                                            "oauth2",
                                            "tokenUrl",
                                            "http://127.0.0.1:1/" + place + customer.name())))
                    .ok();
        }
        JsonNode key = sluice.admin()
                .post(tenant + "/keys", Map.of("name", "night shift", "scopes", List.of("configure")))
                .ok()
                .json();
        sluice.admin()
                .withKey(key.get("key").asString())
                .put("/devices/" + customer.name(), Map.of("protocol", "push"))
                .ok();
        sluice.admin().delete(tenant + "/keys/" + key.get("id").asString()).ok();

        assertThat(latest("/new" + customer.name()).get("detail").toString()).contains("/old" + customer.name());
        assertThat(latest("/devices/" + customer.name()).get("keyName").asString())
                .isEqualTo("night shift");
    }

    private List<String> lines(Customer of) {
        return sluice.admin().all("/admin/audit?tenant=" + of.name()).stream()
                .map(entry -> entry.get("action").asString() + " "
                        + entry.get("target").asString())
                .toList();
    }

    private JsonNode latest(String target) {
        return sluice.admin()
                .get("/admin/audit?limit=1&q=" + Api.encode(target))
                .items()
                .get(0);
    }
}
