package dev.sluice.iot.subscription.durable;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.List;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** PostgreSQL's copy of the groups' dead letters, and of those that have been replayed and not yet acknowledged. */
@Repository
@ConditionalOnRole({Role.API, Role.PIPELINE})
class StoredLetters {

    static final List<String> KINDS = List.of("dead", "replays");

    private static final int READ_AT_ONCE = 32;

    private final JdbcClient jdbc;

    StoredLetters(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Takes one group's new entries of one kind, as save.lua gives them. */
    void apply(SubscriptionId id, String group, String kind, List<StreamEntry> entries) {
        if (KINDS.contains(kind)) {
            jdbc.sql("""
                    INSERT INTO subscription_letters
                    SELECT ?, ?, ?, split_part(id, '-', 1)::bigint, split_part(id, '-', 2)::bigint, data
                    FROM unnest(?::text[], ?::bytea[]) AS new (id, data) ON CONFLICT DO NOTHING""")
                    .params(id.value(), group, kind)
                    .param((Object) entries.stream().map(StreamEntry::id).toArray(String[]::new))
                    .param((Object) entries.stream()
                            .map(entry -> StreamEntry.encode(List.of(entry)))
                            .toArray(byte[][]::new))
                    .update();
        } else {
            jdbc.sql("""
                    DELETE FROM subscription_letters l USING unnest(?::text[], ?::text[]) AS gone (kind, id)
                    WHERE (subscription_id, group_name, l.kind, id_millis, id_sequence)
                        = (?, ?, gone.kind, split_part(id, '-', 1)::bigint, split_part(id, '-', 2)::bigint)""")
                    .param((Object)
                            entries.stream().map(entry -> entry.text("kind")).toArray(String[]::new))
                    .param((Object)
                            entries.stream().map(entry -> entry.text("id")).toArray(String[]::new))
                    .params(id.value(), group)
                    .update();
        }
    }

    /** The next few after the entry id {@code after}; empty at the end. */
    List<StreamEntry> read(SubscriptionId id, String group, String kind, String after) {
        RecordId last = RecordId.of(after);
        return jdbc.sql("""
                SELECT data FROM subscription_letters
                WHERE subscription_id = ? AND group_name = ? AND kind = ? AND (id_millis, id_sequence) > (?, ?)
                ORDER BY id_millis, id_sequence LIMIT ?""")
                .params(
                        id.value(),
                        group,
                        kind,
                        requireNonNull(last.getTimestamp()),
                        requireNonNull(last.getSequence()),
                        READ_AT_ONCE)
                .query((row, n) -> StreamEntry.decode(row.getBytes(1)).get(0))
                .list();
    }
}
