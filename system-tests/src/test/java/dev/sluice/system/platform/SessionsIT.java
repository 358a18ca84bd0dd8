package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SessionsIT {
    private final Installation sluice = Installation.shared();
    private final Api browser = sluice.node().anonymous();

    @Test
    void aSessionChangesNothingWithoutItsCsrfToken() {
        Response signedIn =
                browser.post("/session", Map.of("key", SluiceNode.ADMIN_KEY)).ok();
        Api session = withCookie(signedIn);
        Api withToken = session.withHeader(
                "X-CSRF-Token", signedIn.json().get("csrfToken").asString());
        String keys = "/admin/tenants/" + sluice.newCustomer().name() + "/keys";

        assertThat(signedIn.header("Set-Cookie"))
                .contains("HttpOnly", "SameSite=Strict")
                .doesNotContain(SluiceNode.ADMIN_KEY);
        session.get(keys).expect(200);
        session.post(keys).expect(403);
        session.withHeader("X-CSRF-Token", "guess").post(keys).expect(403);
        withToken.post(keys).expect(201);

        withToken.delete("/session").expect(204);
        session.get(keys).expect(401);
    }

    @Test
    void aSessionWorksOnEveryApiNodeWithinItsScopesAndEndsWithItsKey() {
        String keys = "/admin/tenants/" + sluice.newCustomer().name() + "/keys";
        JsonNode key =
                sluice.admin().post(keys, Map.of("scopes", List.of("read"))).json();
        try (SluiceNode other =
                SluiceNode.serving(sluice.servers()).roles("api").start()) {
            Api session = withCookie(browser.post(
                                    "/session", Map.of("key", key.get("key").asString()))
                            .ok())
                    .at(other);
            session.get("/webhook-deliveries").expect(200);
            session.get("/admin/tenants").expect(403);

            sluice.admin().delete(keys + "/" + key.get("id").asString()).expect(204);

            await().atMost(Duration.ofSeconds(20))
                    .until(() -> session.get("/webhook-deliveries").status() == 401);
            other.terminate();
        }
    }

    @Test
    void aWrongKeyOrAFormCannotSignIn() {
        browser.post("/session", Map.of("key", "wrong")).expect(401);
        browser.send("POST", "/session", "text/plain", Map.of("key", SluiceNode.ADMIN_KEY))
                .expect(415);
    }

    private Api withCookie(Response signedIn) {
        return browser.withHeader("Cookie", signedIn.header("Set-Cookie").split(";")[0]);
    }
}
