package dev.sluice.core.config;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Reads settings on connections of its own. So a cache never sees its caller's uncommitted changes, and a caller that
 * holds a pooled connection never waits for a reload that waits for the pool.
 */
final class SettingsReader {
    private static final int ROWS_AT_ONCE = 32;

    private final DataSource connections;

    SettingsReader(DataSource connections) {
        this.connections = connections;
    }

    Versions versions() {
        return borrow(connection -> Versions.read(client(connection)));
    }

    /** Every query of {@code work} sees the same moment, and is streamed. */
    <T> T atOneMoment(Function<JdbcClient, T> work) {
        return borrow(connection -> {
            connection.setAutoCommit(false);
            JdbcClient jdbc = client(connection);
            jdbc.sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off")
                    .update();
            return work.apply(jdbc);
        });
    }

    /** Not through Spring, which would keep the connection until the caller's transaction ends. */
    private <T> T borrow(ConnectionCallback<T> work) {
        try (Connection connection = connections.getConnection()) {
            return work.doInConnection(connection);
        } catch (SQLException e) {
            throw new DataAccessResourceFailureException("Settings could not be read", e);
        }
    }

    private static JdbcClient client(Connection connection) {
        var streaming = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
        streaming.setFetchSize(ROWS_AT_ONCE);
        return JdbcClient.create(streaming);
    }
}
