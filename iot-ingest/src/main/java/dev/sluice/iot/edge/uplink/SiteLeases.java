package dev.sluice.iot.edge.uplink;

import dev.sluice.core.lease.LeaseStore;
import dev.sluice.core.lease.LeaseTables;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.driver.polling.PollingSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One site's links, as its edges lease them. An edge's row is named after its site, so no key can touch another's. */
record SiteLeases(JdbcClient jdbc, String site) {
    private static final int MOST_EDGES = 16;
    private static final Pattern NODE = Pattern.compile("[^\\p{Cc}]{1,300}");

    Optional<Long> beat(UplinkCall.Beat beat) {
        Set<String> kinds = beat.offering() ? Set.of(kind()) : Set.of();
        if (beat.joining()) {
            if (jdbc.sql("SELECT count(*) FROM nodes WHERE starts_with(id, ?)")
                            .param(prefix())
                            .query(Long.class)
                            .single()
                    >= MOST_EDGES) {
                throw Problem.conflict("A site runs up to " + MOST_EDGES + " edges at once.");
            }
            tables().join(rowOf(beat.node()), kinds);
        }
        return tables().renew(rowOf(beat.node()), kinds);
    }

    void leave(String node) {
        tables().leave(rowOf(node));
    }

    LeaseStore.Holdings holdings() {
        LeaseStore.Holdings all = tables().holdings(kind());
        return new LeaseStore.Holdings(
                all.rows().stream().map(this::shown).toList(),
                all.candidates().stream().map(this::nodeOf).toList());
    }

    int holdingsVersion() {
        return tables().holdings(kind()).hashCode();
    }

    List<LeaseStore.Row> take(String node, List<String> links) {
        List<String> known = jdbc.sql("SELECT DISTINCT link FROM devices WHERE site = ? AND link = ANY (?)")
                .params(site, links.toArray(String[]::new))
                .query((row, n) -> row.getString(1))
                .list();
        return tables().take(kind(), rowOf(node), known).stream()
                .map(this::shown)
                .toList();
    }

    void free(WriteSource.Claim claim) {
        tables().free(kind(), claim.link(), claim.epoch());
    }

    void forget(String link) {
        tables().forget(kind(), link);
    }

    private LeaseStore.Row shown(LeaseStore.Row row) {
        return new LeaseStore.Row(row.key(), row.owner() == null ? null : nodeOf(row.owner()), row.epoch());
    }

    private String nodeOf(String row) {
        return row.startsWith(prefix()) ? row.substring(prefix().length()) : row;
    }

    private String rowOf(String node) {
        if (!NODE.matcher(node).matches()) {
            throw Problem.invalid("node", "must be 1 to 300 characters.");
        }
        return prefix() + node;
    }

    private String prefix() {
        return site + "/";
    }

    private String kind() {
        return PollingSettings.leaseKindOf(site);
    }

    private LeaseTables tables() {
        return new LeaseTables(jdbc, jdbc, List.of("edge"), () -> 0, () -> null);
    }
}
