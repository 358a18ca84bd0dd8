package dev.sluice.core.audit;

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
    private record Entry(String actor, @Nullable String tenant, String action, String target, String detail) {}

    private final SharedCommits<Entry, Entry> commits =
            new SharedCommits<>(this::insert, DataIntegrityViolationException.class::isInstance);
    private final JdbcClient jdbc;
    private final JsonMapper json;

    public AuditLog(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Joins the caller's transaction. {@code actor} is {@code Caller.actor()}, and {@code detail} holds no secret. */
    public void record(String actor, @Nullable String tenant, String action, String target, Map<String, ?> detail) {
        Entry entry = new Entry(actor, tenant, action, target, json.writeValueAsString(detail));
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            insert(List.of(entry));
        } else {
            commits.submit(entry);
        }
    }

    private List<Entry> insert(List<Entry> entries) {
        jdbc.sql("""
    INSERT INTO audit_log (actor, tenant, action, target, detail)
    SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::json[])""")
                .params(Stream.<Function<Entry, @Nullable String>>of(
                                Entry::actor, Entry::tenant, Entry::action, Entry::target, Entry::detail)
                        .map(column -> entries.stream().map(column).toArray(String[]::new))
                        .toList())
                .update();
        return entries;
    }
}
