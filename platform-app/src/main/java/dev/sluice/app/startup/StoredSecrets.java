package dev.sluice.app.startup;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.secret.SecretBox;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Refuses to start without the key of a stored secret, and moves every secret to the first key. */
@Component
@ConditionalOnRole({Role.API, Role.WORKER, Role.PIPELINE})
class StoredSecrets implements SmartInitializingSingleton {
    private static final Logger log = LoggerFactory.getLogger(StoredSecrets.class);

    /** {@code name} reads the value, and {@code assignment} sets it to {@code sealed}. */
    private record Column(String table, String name, String assignment) {
        Column(String table, String name) {
            this(table, name, name + " = sealed");
        }
    }

    private static final List<Column> COLUMNS = List.of(
            new Column("bulk_actions", "registration"),
            new Column("action_credentials", "credentials"),
            new Column("oauth_grants", "tokens"),
            new Column("tenants", "webhook_secret"),
            new Column(
                    "devices",
                    "settings ->> 'sealedPassword'",
                    "settings = settings || jsonb_build_object('sealedPassword', sealed)"),
            new Column(
                    "devices",
                    "settings ->> 'sealedClientKey'",
                    "settings = settings || jsonb_build_object('sealedClientKey', sealed)"));

    private final JdbcClient jdbc;
    private final SecretBox box;

    StoredSecrets(JdbcClient jdbc, SecretBox box) {
        this.jdbc = jdbc;
        this.box = box;
    }

    /** Everything is read before anything is written, so that a wrong key encrypts nothing. */
    @Override
    public void afterSingletonsInstantiated() {
        try {
            COLUMNS.forEach(column -> notCurrent(column).forEach(box::open));
        } catch (Problem e) {
            throw new StartupException(e.detail());
        }

        reseal();
    }

    /** For what nodes with another first key write while a new key is rolled out. */
    @Bean
    Loop secretResealing() {
        return Loop.every("secret-resealing", Duration.ofMinutes(1), this::reseal);
    }

    private void reseal() {

        int rows = COLUMNS.stream().mapToInt(this::reseal).sum();
        if (rows > 0) {
            log.info("Encrypted {} stored secrets with the first key of SLUICE_SECRET_KEY", rows);
        }
    }

    /** A value that was edited meanwhile matches no row. */
    private int reseal(Column column) {
        String[] stored = notCurrent(column).toArray(String[]::new);
        String[] resealed = Stream.of(stored).map(box::open).map(box::seal).toArray(String[]::new);
        return jdbc.sql(
                        "UPDATE %1$s SET %3$s FROM unnest(?::text[], ?::text[]) change (stored, sealed) WHERE %2$s = stored"
                                .formatted(column.table(), column.name(), column.assignment()))
                .params(stored, resealed)
                .update();
    }

    private List<String> notCurrent(Column column) {
        return jdbc.sql("SELECT %2$s FROM %1$s WHERE NOT starts_with(%2$s, ?)".formatted(column.table(), column.name()))
                .param(box.currentPrefix())
                .query((row, n) -> row.getString(1))
                .list();
    }
}
