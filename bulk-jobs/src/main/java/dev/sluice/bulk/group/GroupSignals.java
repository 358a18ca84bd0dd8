package dev.sluice.bulk.group;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.core.database.Connections;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Tells every node that a partition's groups have changed, when the change commits. A signal only saves time: whoever
 * listens also looks for itself now and then.
 */
@Component
public class GroupSignals {

    public static final int EVERY_PARTITION = -1;

    private static final String CHANNEL = "sluice_task_groups";

    /** Signals the group {@code g}. Any partition may have a slice of a large one. */
    static final String SEND =
            "pg_notify('%s', (CASE WHEN (g.total > %d OR g.grows) AND g.order_by IS NULL THEN %d ELSE g.partition END)::text)"
                    .formatted(CHANNEL, TaskGroup.MOST_ITEMS_IF_SMALL, EVERY_PARTITION);

    private static final long CHECK_EVERY_MILLIS = 10_000;

    private final JdbcClient jdbc;
    private final HikariDataSource pool;
    private final List<IntConsumer> listeners = new CopyOnWriteArrayList<>();
    private final Loop loop = new Loop("task-group-signals", this::listenUntilStopped);

    GroupSignals(JdbcClient jdbc, HikariDataSource pool) {
        this.jdbc = jdbc;
        this.pool = pool;
    }

    public void changed(Collection<Long> keys) {
        jdbc.sql("SELECT " + SEND + " FROM task_groups g WHERE key = ANY (?::bigint[])")
                .param(keys.stream().mapToLong(Long::longValue).toArray())
                .query(ResultSet::next);
    }

    /** {@code listener} gets a partition or {@link #EVERY_PARTITION}, and must be quick. */
    public void onChange(IntConsumer listener) {
        listeners.add(listener);
    }

    @Bean
    @ConditionalOnRole({Role.API, Role.WORKER, Role.COORDINATOR})
    Loop groupSignalLoop() {
        return loop;
    }

    /** On a connection of its own, since a listener keeps it for good. */
    private Duration listenUntilStopped() throws SQLException {
        try (Connection connection = Connections.of(pool).getConnection();
                Statement statement = connection.createStatement()) {
            long checkAt = 0;
            while (loop.isRunning()) {
                if (SteadyClock.SYSTEM.millis() >= checkAt) {
                    // Listening again changes nothing, but fails on a connection that has died in silence.
                    statement.execute("LISTEN " + CHANNEL);
                    checkAt = SteadyClock.SYSTEM.millis() + CHECK_EVERY_MILLIS;
                }
                for (PGNotification signal :
                        connection.unwrap(PGConnection.class).getNotifications(500)) {
                    listeners.forEach(listener -> listener.accept(Integer.parseInt(signal.getParameter())));
                }
            }
        }
        return Duration.ZERO;
    }
}
