package dev.sluice.core.outbox;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
public class Outbox {
    public record Event(TenantId tenant, String type, Object data) {}

    private record Body(String type, Instant timestamp, Object data) {}

    private final JdbcClient jdbc;
    private final JsonMapper json;

    public Outbox(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Joins the caller's transaction. A tenant with no webhook gets no row. */
    public void publish(TenantId tenant, String type, Object data) {
        publish(List.of(new Event(tenant, type, data)));
    }

    /** Keeps their order. */
    public void publish(List<Event> events) {
        Set<Long> listening = tenantsWithWebhook(events);
        List<Event> wanted = events.stream()
                .filter(event -> listening.contains(event.tenant().value()))
                .toList();
        if (wanted.isEmpty()) {
            return;
        }
        Instant now = InstallationTime.now().truncatedTo(ChronoUnit.MILLIS);
        jdbc.sql("""
                INSERT INTO outbox (tenant_id, type, body)
                SELECT id, type, body FROM unnest(?::bigint[], ?::text[], ?::text[]) WITH ORDINALITY AS event (id, type, body, n)
                JOIN tenants USING (id) WHERE webhook_url IS NOT NULL ORDER BY n""")
                .param(tenantsOf(wanted))
                .param((Object) wanted.stream().map(Event::type).toArray(String[]::new))
                .param((Object) wanted.stream()
                        .map(event -> json.writeValueAsString(new Body(event.type(), now, event.data())))
                        .toArray(String[]::new))
                .update();
    }

    private Set<Long> tenantsWithWebhook(List<Event> events) {
        if (events.isEmpty()) {
            return Set.of();
        }
        return jdbc.sql("SELECT id FROM tenants WHERE id = ANY (?) AND webhook_url IS NOT NULL")
                .param(tenantsOf(events))
                .query((row, n) -> row.getLong(1))
                .set();
    }

    private static long[] tenantsOf(List<Event> events) {
        return events.stream().mapToLong(event -> event.tenant().value()).toArray();
    }
}
