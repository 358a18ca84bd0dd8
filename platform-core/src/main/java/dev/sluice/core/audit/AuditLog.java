package dev.sluice.core.audit;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.database.SharedCommits;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import tools.jackson.databind.json.JsonMapper;

@Component
public class AuditLog {
    /**
     * Who did what. {@code actor} is {@code Caller.actor()}, and {@code detail} holds no secret. If the tenant with this id has been erased
     * meanwhile, the entry gets neither its details nor its name, which may have a new owner.
     */
    public record Entry(
            String actor,
            @Nullable String tenant,
            @Nullable TenantId tenantId,
            String action,
            String target,
            Map<String, ?> detail) {}

    private final SharedCommits<Entry, Entry> commits =
            new SharedCommits<>(this::insert, DataIntegrityViolationException.class::isInstance);
    private final JdbcClient jdbc;
    private final JsonMapper json;

    public AuditLog(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Joins the caller's transaction, as the other methods do. */
    public void record(String actor, Tenant tenant, String action, String target, Map<String, ?> detail) {
        add(new Entry(actor, tenant.name(), tenant.id(), action, target, detail));
    }

    public void add(Entry entry) {
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            insert(List.of(entry));
        } else {
            commits.submit(entry);
        }
    }

    public List<Entry> insert(List<Entry> entries) {
        jdbc.sql("""
    INSERT INTO audit_log (actor, key_name, tenant, action, target, detail)
                        SELECT actor, key_name(actor), CASE WHEN erased THEN '(erasing ' || tenant_id || ')' ELSE tenant END, action, target,
                            CASE WHEN erased THEN '{}' ELSE detail END
                        FROM unnest(?::text[], ?::text[], ?::bigint[], ?::text[], ?::text[], ?::json[]) AS new (actor, tenant, tenant_id, action, target, detail),
                            LATERAL (SELECT tenant_id IS NOT NULL AND NOT EXISTS (
                                SELECT FROM tenants WHERE id = tenant_id AND erasing_since IS NULL FOR KEY SHARE) AS erased OFFSET 0) state""")
                .params(Stream.<Function<Entry, @Nullable String>>of(
                                Entry::actor,
                                Entry::tenant,
                                entry -> entry.tenantId() == null
                                        ? null
                                        : Long.toString(entry.tenantId().value()),
                                Entry::action,
                                Entry::target,
                                entry -> json.writeValueAsString(entry.detail()))
                        .map(column -> entries.stream().map(column).toArray(String[]::new))
                        .toList())
                .update();
        return entries;
    }
}
