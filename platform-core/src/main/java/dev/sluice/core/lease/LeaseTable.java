package dev.sluice.core.lease;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The rows of one kind of lease, as one node changes them. */
record LeaseTable(JdbcClient jdbc, String kind, String node) {
    record Row(String key, @Nullable String owner, long epoch) {}

    List<Row> rows() {
        return jdbc.sql("SELECT key, owner, epoch FROM leases WHERE kind = ?")
                .param(kind)
                .query(LeaseTable::row)
                .list();
    }

    List<String> candidates() {
        return jdbc.sql("SELECT id FROM nodes WHERE ? = ANY (lease_kinds)")
                .param(kind)
                .query((row, n) -> row.getString(1))
                .list();
    }

    /** Takes those of {@code keys} that have no owner. */
    List<Row> take(List<String> keys) {
        return jdbc.sql("""
                INSERT INTO leases SELECT ?, key, ?, nextval('lease_epochs') FROM unnest(?::text[]) key ORDER BY key
                ON CONFLICT (kind, key) DO UPDATE SET owner = excluded.owner, epoch = nextval('lease_epochs')
                WHERE leases.owner IS NULL
                RETURNING key, owner, epoch""")
                .params(kind, node, keys.toArray(String[]::new))
                .query(LeaseTable::row)
                .list();
    }

    void free(String key, long epoch) {
        jdbc.sql("UPDATE leases SET owner = NULL WHERE kind = ? AND key = ? AND epoch = ?")
                .params(kind, key, epoch)
                .update();
    }

    void forget(String key) {
        jdbc.sql("DELETE FROM leases WHERE kind = ? AND key = ? AND owner IS NULL")
                .params(kind, key)
                .update();
    }

    private static Row row(ResultSet row, int number) throws SQLException {
        return new Row(row.getString(1), row.getString(2), row.getLong(3));
    }
}
