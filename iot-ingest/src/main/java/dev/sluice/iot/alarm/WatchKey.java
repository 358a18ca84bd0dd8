package dev.sluice.iot.alarm;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One rule on one point. At most one of its alarms is active. */
record WatchKey(long rule, long point) {

    static WatchKey of(ResultSet row) throws SQLException {
        return new WatchKey(row.getLong("rule_id"), row.getLong("point_id"));
    }

    /** Binds the next two parameters of a statement to arrays of the rule ids and the point ids. */
    static JdbcClient.StatementSpec bind(JdbcClient.StatementSpec statement, Collection<WatchKey> keys) {
        return statement
                .param(keys.stream().mapToLong(WatchKey::rule).toArray())
                .param(keys.stream().mapToLong(WatchKey::point).toArray());
    }
}
