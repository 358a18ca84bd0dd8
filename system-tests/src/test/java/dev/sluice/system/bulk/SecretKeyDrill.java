package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.secret.SecretBox;
import dev.sluice.core.secret.SecretKeys;
import dev.sluice.system.Dump;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SecretKeyDrill {
    private static final String OLD_KEY = SluiceNode.SECRET_KEY;
    private static final String NEW_KEY = "B".repeat(42) + "A=";
    private static final String[] SECRETS = {
        "signing-secret", "header-secret", "webhook-secret", "shared-secret", "tenant-secret"
    };

    @AutoClose
    private final HttpTarget target = new HttpTarget(
            call -> new Answer(200, Map.of(), call.headers().entrySet().toString()));

    @AutoClose
    private final Servers servers = Servers.startLocal();

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers).roles("api,worker");

    @Test
    void secretsThatWereStoredInClearAreEncryptedRotatedAndNeverLost() throws IOException {
        Customer customer = Customer.create(withKeys(OLD_KEY).start().admin());
        customer.admin()
                .put(
                        "/admin/tenants/" + customer.name(),
                        Map.of("webhookUrl", target.url() + "hook", "webhookSecret", SECRETS[2]))
                .ok();
        Bulk http = Bulk.to(
                customer, target.url(), Map.of("secret", SECRETS[0], "headers", Map.of("Authorization", SECRETS[1])));
        Bulk rest = Bulk.rest(
                customer,
                target,
                "'url': 'TARGET/', 'auth': {'type': 'bearer'}, 'credentials': {'token': 'shared-secret'}");
        customer.api()
                .put("/actions/" + rest.action() + "/credentials", Map.of("token", SECRETS[4]))
                .ok();
        node.terminate();
        storeInClear("bulk_actions", "registration");
        storeInClear("action_credentials", "credentials");
        storeInClear("tenants", "webhook_secret");
        assertThat(dump()).contains(SECRETS);

        withKeys(OLD_KEY).start().terminate();
        assertThat(dump()).doesNotContain(SECRETS);
        for (String keys : List.of("", NEW_KEY)) {
            int printed = node.output().length();
            assertThat(withKeys(keys).launch().awaitExit()).isOne();
            assertThat(node.output().substring(printed).lines())
                    .singleElement()
                    .asString()
                    .contains(keys.isEmpty() ? "openssl rand -base64 32" : "is not in SLUICE_SECRET_KEY");
        }
        withKeys(NEW_KEY + "," + OLD_KEY).start().terminate();

        withKeys(NEW_KEY).start();
        Stream.of(http, rest).forEach(bulk -> bulk.submit(1).awaitAllSucceeded());
        Bulk.eventually(() -> target.calls().stream()
                .anyMatch(call -> call.path().equals("/hook") && call.headers().containsKey("webhook-signature")));
        assertThat(target.calls())
                .map(call -> call.headers().getFirst("Authorization"))
                .contains(SECRETS[1], "Bearer " + SECRETS[4]);
        assertThat(dump() + node.output()).doesNotContain(SECRETS);
    }

    private SluiceNode withKeys(String keys) {
        return node.environment(Map.of("SLUICE_SECRET_KEY", keys));
    }

    /** As a release that demanded no key did. */
    private void storeInClear(String table, String column) {
        SecretBox box = new SecretBox(new SecretKeys(OLD_KEY));
        servers.jdbc()
                .sql("SELECT %s FROM %s".formatted(column, table))
                .query(String.class)
                .list()
                .forEach(stored -> servers.jdbc()
                        .sql("UPDATE %2$s SET %1$s = ? WHERE %1$s = ?".formatted(column, table))
                        .params(box.open(stored), stored)
                        .update());
    }

    private String dump() throws IOException {
        return Dump.of(servers).text();
    }
}
