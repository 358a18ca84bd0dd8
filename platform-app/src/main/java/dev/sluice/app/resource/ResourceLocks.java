package dev.sluice.app.resource;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.database.Connections;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.stereotype.Component;

/** Has conditional changes of one setting take turns, across nodes. A lock has its own connection, since the change needs another. */
@Component
@ConditionalOnRole(Role.API)
class ResourceLocks implements AutoCloseable {
    private static final int AT_ONCE = 4;

    private final HikariDataSource connections;

    ResourceLocks(HikariDataSource pool) {
        connections = Connections.of(pool).reserve("preconditions", Duration.ofSeconds(10));
        connections.setMaximumPoolSize(AT_ONCE);
        connections.setMinimumIdle(0);
        connections.setAutoCommit(false);
        // The second frees the lock of a node that froze.
        connections.setConnectionInitSql(
                "SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '30s'; COMMIT");
    }

    /** Returns what releases it. */
    Runnable lock(String name) {
        Connection connection = DataSourceUtils.getConnection(connections);
        Runnable release = () -> JdbcUtils.closeConnection(connection);
        try {
            JdbcClient.create(new SingleConnectionDataSource(connection, true))
                    .sql("SELECT pg_advisory_xact_lock(hashtextextended(?, 1))")
                    .param(name)
                    .query(ResultSet::next);
            return release;
        } catch (RuntimeException e) {
            release.run();
            throw e;
        }
    }

    @Override
    public void close() {
        connections.close();
    }
}
