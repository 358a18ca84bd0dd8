package dev.sluice.app.audit;

import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.page.SearchText;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@ConditionalOnRole(Role.API)
@Tag(name = "Audit")
class AuditController {
    record AuditEntry(
            long id,
            Instant at,
            String actor,
            @Nullable String tenant,
            String action,
            String target,

            @JsonRawValue @Schema(implementation = Object.class)
            String detail) {}

    private final JdbcClient jdbc;

    AuditController(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @GetMapping("/admin/audit")
    @Operation(summary = "List who changed or wrote what, newest first. q is text in the actor, action or target")
    Page<AuditEntry> listAudit(
            @RequestParam(required = false) @Nullable String tenant,
            @RequestParam(defaultValue = "") String q,
            PageRequest page) {
        List<AuditEntry> entries = jdbc.sql("""
                SELECT * FROM audit_log
                WHERE id < :before AND (:tenant::text IS NULL OR tenant = :tenant)
                  AND (actor || ' ' || action || ' ' || target) ~ :q
                ORDER BY id DESC LIMIT :limit""")
                .param("before", page.afterLong(Long.MAX_VALUE))
                .param("tenant", tenant)
                .param("q", SearchText.pattern(q))
                .param("limit", page.fetchSize())
                .query(AuditEntry.class)
                .list();
        return page.page(entries, AuditEntry::id);
    }
}
