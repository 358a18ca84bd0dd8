package dev.sluice.core.audit;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
public class AuditLog {
    private final JdbcClient jdbc;
    private final JsonMapper json;

    public AuditLog(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Joins the caller's transaction. {@code actor} is {@code Caller.actor()}, and {@code detail} holds no secret. */
    public void record(String actor, @Nullable String tenant, String action, String target, Map<String, ?> detail) {
        jdbc.sql("INSERT INTO audit_log (actor, tenant, action, target, detail) VALUES (?, ?, ?, ?, ?::json)")
                .params(Arrays.asList(actor, tenant, action, target, json.writeValueAsString(detail)))
                .update();
    }
}
