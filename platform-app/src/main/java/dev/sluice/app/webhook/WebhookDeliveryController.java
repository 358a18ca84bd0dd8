package dev.sluice.app.webhook;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

@RestController
@RequestMapping("/api/v1/webhook-deliveries")
@ConditionalOnRole(Role.API)
@Tag(name = "Webhooks")
class WebhookDeliveryController {
    private static final String SELECT =
            "SELECT o.*, t.name FROM outbox o JOIN tenants t ON t.id = o.tenant_id WHERE (:tenant::bigint IS NULL OR t.id = :tenant)";

    enum DeliveryStatus {
        PENDING,
        DELIVERED,
        FAILED
    }

    /** {@code id} is also the {@code webhook-id} header. */
    record WebhookDelivery(
            UUID id,
            String tenant,
            String type,
            DeliveryStatus status,
            Instant createdAt,
            @Nullable Instant nextAttemptAt,
            List<Attempt> attempts,

            @JsonRawValue @Schema(implementation = Object.class)
            String body,

            @JsonIgnore long position) {}

    private final JdbcClient jdbc;
    private final JsonMapper json;

    WebhookDeliveryController(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    @GetMapping
    @Operation(summary = "List webhook deliveries with their attempts, newest first")
    Page<WebhookDelivery> listWebhookDeliveries(
            Caller caller, @RequestParam(required = false) @Nullable DeliveryStatus status, PageRequest page) {
        List<WebhookDelivery> deliveries = jdbc.sql(
                        SELECT
                                + " AND o.id < :before AND (:status::text IS NULL OR status = :status) ORDER BY o.id DESC LIMIT :limit")
                .param("tenant", caller.tenantIdOrNull())
                .param("before", page.afterLong(Long.MAX_VALUE))
                .param("status", status == null ? null : WireNames.of(status))
                .param("limit", page.fetchSize())
                .query(this::read)
                .list();
        return page.page(deliveries, WebhookDelivery::position);
    }

    @PostMapping("/{id}/replay")
    @Operation(summary = "Send a delivery again, with the same webhook-id and a new day of retries")
    WebhookDelivery replayWebhookDelivery(Caller caller, @PathVariable UUID id) {
        jdbc.sql(
                        "UPDATE outbox SET status = 'pending', attempts = 0, due_at = now(), give_up_at = DEFAULT WHERE id = ?")
                .param(find(caller, id).position())
                .update();
        return find(caller, id);
    }

    private WebhookDelivery find(Caller caller, UUID id) {
        return jdbc.sql(SELECT + " AND message_id = :id")
                .param("tenant", caller.tenantIdOrNull())
                .param("id", id)
                .query(this::read)
                .optional()
                .orElseThrow(() -> Problem.notFound("webhook delivery", id));
    }

    private WebhookDelivery read(ResultSet row, int number) throws SQLException {
        DeliveryStatus status = WireNames.parse(DeliveryStatus.class, row.getString("status"));
        return new WebhookDelivery(
                row.getObject("message_id", UUID.class),
                row.getString("name"),
                row.getString("type"),
                status,
                row.getTimestamp("created_at").toInstant(),
                status == DeliveryStatus.PENDING ? row.getTimestamp("due_at").toInstant() : null,
                List.of(json.readValue(row.getString("attempt_log"), Attempt[].class)),
                row.getString("body"),
                row.getLong("id"));
    }
}
