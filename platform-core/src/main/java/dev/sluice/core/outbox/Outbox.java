package dev.sluice.core.outbox;

import dev.sluice.core.access.TenantId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
public class Outbox {
    private record Event(String type, Instant timestamp, Object data) {}

    private final JdbcClient jdbc;
    private final JsonMapper json;

    public Outbox(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Joins the caller's transaction. A tenant with no webhook gets no row. */
    public void publish(TenantId tenant, String type, Object data) {
        Event event = new Event(type, Instant.now().truncatedTo(ChronoUnit.MILLIS), data);
        jdbc.sql(
                        "INSERT INTO outbox (tenant_id, type, body) SELECT id, ?, ? FROM tenants WHERE id = ? AND webhook_url IS NOT NULL")
                .params(type, json.writeValueAsString(event), tenant.value())
                .update();
    }
}
