package dev.sluice.app.resource;

import dev.sluice.app.access.SignedIn;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.secret.SecretBox;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Sums up what a setting's reply leaves out, so that its ETag changes with its secrets too. */
@Component
@ConditionalOnRole(Role.API)
class HiddenSettings {

    private static final String ACTION = "/api/v1/admin/actions/{name}";
    private static final String SOURCE = "/api/v1/admin/sources/{name}";
    private static final Map<String, String> SECRETS = Map.of(
            SOURCE,
            "SELECT registration FROM bulk_actions WHERE name = '" + Sources.PREFIX + "' || :name",
            ACTION,
            "SELECT registration FROM bulk_actions WHERE name = :name",
            "/api/v1/admin/tenants/{name}",
            "SELECT webhook_secret FROM tenants WHERE name = :name",
            "/api/v1/actions/{name}/credentials",
            "SELECT credentials FROM action_credentials WHERE action = :name AND tenant_id = :tenant",
            "/api/v1/devices/{name}",
            "SELECT settings ->> 'sealedPassword' FROM devices WHERE name = :name AND tenant_id = :tenant");

    private final JdbcClient jdbc;
    private final SecretBox box;

    HiddenSettings(JdbcClient jdbc, SecretBox box) {
        this.jdbc = jdbc;
        this.box = box;
    }

    /** Empty text where it has no secret. */
    String digest(String pattern, String name) {
        String query = SECRETS.get(pattern);
        if (query == null) {
            return "";
        }
        return jdbc.sql(query)
                .param("name", name)
                .param("tenant", SignedIn.caller().orElseThrow().account().value())
                .query(String.class)
                .optional()
                .map(box::open)
                .map(text -> pattern.equals(ACTION) || pattern.equals(SOURCE) ? secretsOfAction(text) : text)
                .map(box::digest)
                .orElse("");
    }

    /** Sorted, and without the rest of the registration, which differs in whether it spells out its defaults. */
    private static String secretsOfAction(String registration) {
        JsonNode fields = JsonMapper.shared().readTree(registration);
        return fields.path("secret").toString()
                + Stream.of("secrets", "credentials", "headers")
                        .map(name -> fields.path(name)
                                .propertyStream()
                                .map(String::valueOf)
                                .sorted()
                                .toList())
                        .toList();
    }
}
