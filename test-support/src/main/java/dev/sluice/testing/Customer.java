package dev.sluice.testing;

import java.util.Map;
import java.util.UUID;

/**
 * A new tenant.
 *
 * @param api holds a key with every scope
 * @param admin holds the admin key, acting for this tenant
 */
public record Customer(String name, Api api, Api admin) {
    public static Customer create(Api admin) {
        String name = "t-" + UUID.randomUUID().toString().substring(0, 8);
        admin.post("/admin/tenants", Map.of("name", name)).expect(201);
        Api acting = admin.withHeader("Sluice-Tenant", name);
        return new Customer(
                name, key(admin, name, "read", "submit", "ingest", "consume", "configure", "control"), acting);
    }

    public Api withScopes(String... scopes) {
        return key(admin, name, scopes);
    }

    private static Api key(Api admin, String tenant, String... scopes) {
        String key = admin.post("/admin/tenants/" + tenant + "/keys", Map.of("scopes", scopes))
                .expect(201)
                .json()
                .get("key")
                .asString();
        return new Api(admin.address(), Map.of()).withKey(key);
    }
}
