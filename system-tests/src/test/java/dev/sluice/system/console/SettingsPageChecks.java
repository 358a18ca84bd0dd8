package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.SluiceNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SettingsPageChecks {
    private final SluiceNode demo = Demo.shared();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @Test
    void anAdminSetsUpATenantWhoSeesOnlyItsOwnUntilItsKeyIsRevoked() {
        try (ConsolePage admin = Demo.adminConsole()) {
            admin.open("settings").press("Add a tenant").fill("Name", "initech").finish("Save");
            admin.press(admin.row("Tenants", "initech"), "Keys").press("Make a key");
            admin.page.getByLabel("submit").uncheck();
            String key = admin.press("Make key").page.locator(".secret").textContent();
            admin.finish("Close");

            try (ConsolePage tenant = new ConsolePage(demo.address(), key)) {
                tenant.open("task-groups").sees("No groups yet");
                assertThat(tenant.page.locator("body").textContent())
                        .doesNotContain("Partitions", "Submit a file", "acme");

                admin.open("settings/usage")
                        .press(admin.row("Usage and quotas", "initech"), "Set quotas")
                        .fill("Points", "1234")
                        .fill("Redis (MB)", "64")
                        .finish("Save");
                tenant.open("settings/usage").sees("0 of 1,234").sees("0 of 64");
                assertThat(tenant.page.locator("main").textContent()).doesNotContain("Set quotas", "acme");
                admin.open("settings").press(admin.row("Tenants", "initech"), "Keys");

                admin.press("Revoke").finish("Revoke");

                tenant.sees("Sign in");
            }
        }
    }

    @Test
    void anExistingApiIsSetUpInFieldsTriedEditedAndReleased() {
        target.behave(call -> Answer.json(200, "{'ok': false, 'error': 'no_such_contact'}"));
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("settings/actions")
                    .press("Add an action")
                    .fill("Name", "crm")
                    .tick("globex")
                    .choose("Type", "rest")
                    .fill("Address", target.url() + "contacts/{{item.id}}")
                    .choose("Method", "PATCH")
                    .fill("Body, name 1", "properties.plan")
                    .fill("Body, value 1", "{{item.plan}}")
                    .fill("Body, name 2", "zip")
                    .fill("Body, value 2", "\"12345\"")
                    .choose("Signs in with", "bearer")
                    .fill("Token", "shared-token")
                    .fill("Succeeds when, name 1", "/ok")
                    .fill("Succeeds when, value 1", "true")
                    .fill("Reason for a failure", "/error")
                    .fill("First wait before a retry", "2s")
                    .finish("Save");
            JsonNode saved = demo.admin().get("/admin/actions/crm").json();
            console.press(console.row("Actions", "contacts/{{"), "Edit").finish("Save");
            assertEquals(saved, demo.admin().get("/admin/actions/crm").json());

            console.press(console.row("Actions", "contacts/{{"), "Try")
                    .choose("Tenant", "globex")
                    .fill("Item, value 1", "7")
                    .fill("Item, value 2", "gold")
                    .press("Preview")
                    .sees("PATCH " + target.url() + "contacts/7")
                    .press("Send")
                    .sees("rejected: no_such_contact")
                    .finish("Close");
            assertEquals(
                    "{\"properties\":{\"plan\":\"gold\"},\"zip\":\"12345\"}",
                    target.calls().get(0).body());
            assertEquals("Bearer shared-token", target.calls().get(0).headers().getFirst("Authorization"));

            Api globex = Demo.adminOf("globex");
            String key = globex.post("/admin/tenants/globex/keys", Map.of("scopes", List.of("read", "configure")))
                    .json()
                    .get("key")
                    .asString();
            try (ConsolePage tenant = new ConsolePage(demo.address(), key)) {
                tenant.open("settings/credentials")
                        .press("Set")
                        .fill("Token", "own-token")
                        .finish("Save")
                        .sees("The tenant's own credentials");
            }
            target.behave(call -> new Answer(429, Map.of("Retry-After", "3600"), ""));
            String group = globex.post("/task-groups?action=crm", List.of(Map.of("id", 1, "plan", "p")))
                    .json()
                    .get("id")
                    .asString();
            console.open("settings/limits").sees(console.row("Pauses", "crm"), "globex");
            target.behave(call -> Answer.json(200, "{'ok': true}"));
            console.press(console.row("Pauses", "crm"), "Release").finish("Release");
            assertEquals(
                    1,
                    globex.get("/task-groups/" + group + "?wait=60s")
                            .json()
                            .get("succeeded")
                            .asInt());
        }
    }
}
