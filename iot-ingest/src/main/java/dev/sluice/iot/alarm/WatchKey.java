package dev.sluice.iot.alarm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.iot.device.DeviceId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One rule on one point. At most one of its alarms is active. */
record WatchKey(long rule, long point) {

    /** An alarm about a whole device has the device's id, negated, in place of a point's. */
    static WatchKey ofDevice(long rule, DeviceId device) {
        return new WatchKey(rule, -device.value());
    }

    /** Far below every device's. */
    static WatchKey ofSite(long rule, String site) {
        return new WatchKey(
                rule, UUID.nameUUIDFromBytes(site.getBytes(UTF_8)).getMostSignificantBits() | Long.MIN_VALUE);
    }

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
