package dev.sluice.iot.edge.uplink;

import dev.sluice.core.lease.Leases;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.driver.polling.PollingSettings;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** How each site's pollers and edges are. */
@Component
@ConditionalOnRole(Role.API)
public class Sites {
    private static final int EDGES_KEPT = 20;

    public enum SiteStatus {
        ONLINE,
        NO_POLLER
    }

    public record Edge(
            UUID id,
            String host,
            String version,
            boolean online,
            Instant lastContactAt,
            long backlog,
            long dropped,
            @Nullable Long clockOffsetMs,
            boolean keyRevoked) {}

    /**
     * Where edges are online, the figures are the worst of theirs. Otherwise they are the last edge's.
     *
     * @param pollers the edges and nodes that poll it now
     */
    public record SiteState(
            String name,
            SiteStatus status,
            long devices,
            long pollers,
            @Nullable Instant lastContactAt,
            @Nullable String version,
            @Nullable Long backlog,
            @Nullable Long clockOffsetMs,
            List<Edge> edges) {}

    private final JdbcClient jdbc;

    Sites(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Every site that has a device, a key or a poller. */
    public List<SiteState> all() {
        var edges = new HashMap<String, List<Edge>>();
        jdbc.sql("""
                SELECT *, seen_at > now() - make_interval(secs => ?) AS online,
                    key_id IS NOT NULL AND key_id NOT IN (SELECT id FROM site_keys) AS key_revoked
                FROM edges ORDER BY seen_at DESC""").param(Leases.TERM.toSeconds()).query(row -> {
            edges.computeIfAbsent(row.getString("site"), site -> new ArrayList<>())
                    .add(edgeOf(row));
        });
        return jdbc.sql("""
                WITH polled AS (SELECT site, count(*) AS devices FROM devices WHERE link IS NOT NULL GROUP BY site),
                     pollers AS (SELECT substr(kind, length(:prefix) + 1) AS site, count(*) AS pollers, max(seen_at) AS seen_at
                                 FROM nodes, unnest(lease_kinds) kind WHERE starts_with(kind, :prefix) GROUP BY 1)
                SELECT * FROM polled FULL JOIN pollers USING (site) FULL JOIN (SELECT DISTINCT site FROM site_keys) keyed USING (site)""")
                .param("prefix", PollingSettings.leaseKindOf(""))
                .query((row, n) -> stateOf(row, edges.getOrDefault(row.getString("site"), List.of())))
                .list();
    }

    void note(String site, UUID key, EdgeState edge) {
        boolean isNew = jdbc.sql("""
                INSERT INTO edges VALUES (?, ?, left(?, 100), left(?, 40), ?, ?, ?, now(), ?)
                ON CONFLICT (site, id) DO UPDATE SET host = excluded.host, version = excluded.version, backlog = excluded.backlog,
                    dropped = excluded.dropped, clock_offset_ms = coalesce(excluded.clock_offset_ms, edges.clock_offset_ms), seen_at = now(),
                            key_id = excluded.key_id, drained_at = CASE WHEN excluded.backlog = 0 THEN now() ELSE edges.drained_at END
                        RETURNING xmax = 0""")
                .params(site, edge.id(), edge.host(), edge.version(), edge.backlog(), edge.dropped())
                .param(edge.clockOffsetMs())
                .param(key)
                .query(Boolean.class)
                .single();
        if (isNew) {
            jdbc.sql(
                            "DELETE FROM edges WHERE site = :site AND id IN (SELECT id FROM edges WHERE site = :site ORDER BY seen_at DESC OFFSET :kept)")
                    .param("site", site)
                    .param("kept", EDGES_KEPT)
                    .update();
        }
    }

    private static SiteState stateOf(ResultSet row, List<Edge> edges) throws SQLException {
        List<Edge> online = edges.stream().filter(Edge::online).toList();
        List<Edge> telling = online.isEmpty() ? edges.stream().limit(1).toList() : online;
        Instant seenAt = Optional.ofNullable(row.getTimestamp("seen_at"))
                .map(Timestamp::toInstant)
                .or(() -> edges.stream().findFirst().map(Edge::lastContactAt))
                .map(time -> time.truncatedTo(ChronoUnit.MILLIS))
                .orElse(null);
        return new SiteState(
                row.getString("site"),
                row.getLong("pollers") > 0 ? SiteStatus.ONLINE : SiteStatus.NO_POLLER,
                row.getLong("devices"),
                row.getLong("pollers"),
                seenAt,
                telling.isEmpty()
                        ? null
                        : telling.stream()
                                .map(Edge::version)
                                .distinct()
                                .sorted()
                                .collect(Collectors.joining(", ")),
                telling.stream().map(Edge::backlog).reduce(Long::sum).orElse(null),
                telling.stream()
                        .map(Edge::clockOffsetMs)
                        .filter(Objects::nonNull)
                        .max(Comparator.comparingLong(Math::abs))
                        .orElse(null),
                edges);
    }

    private static Edge edgeOf(ResultSet row) throws SQLException {
        return new Edge(
                row.getObject("id", UUID.class),
                row.getString("host"),
                row.getString("version"),
                row.getBoolean("online"),
                row.getTimestamp("seen_at").toInstant().truncatedTo(ChronoUnit.MILLIS),
                row.getLong("backlog"),
                row.getLong("dropped"),
                row.getObject("clock_offset_ms", Long.class),
                row.getBoolean("key_revoked"));
    }
}
