package dev.sluice.core.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.database.Connections;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.local.LocalPostgres;
import dev.sluice.testing.Servers;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LeasesTest {
    private final Servers servers = Servers.shared();
    private final String kind = UUID.randomUUID().toString();
    private final List<Node> nodes = new ArrayList<>();

    private final class Node implements LeaseHolder {
        final HikariDataSource pool = new HikariDataSource();
        final Map<String, Lease> held = new ConcurrentHashMap<>();
        final FencedLeases leases;

        Node() {
            pool.setJdbcUrl(servers.jdbcUrl());
            pool.setUsername(LocalPostgres.USER);
            pool.setPassword(servers.postgres().password());
            pool.setMaximumPoolSize(2);
            Connections.installIn(pool);
            leases = new FencedLeases(pool, new SluiceSettings(Set.of(Role.WORKER), "test", new File(".")));
            leases.spread(kind, this);
            leases.start();
            nodes.add(this);
        }

        @Override
        public Set<String> keys() {
            return Set.of("a", "b", "c", "d");
        }

        @Override
        public void acquired(Lease lease) {
            held.put(lease.key(), lease);
        }

        @Override
        public void released(Lease lease) {
            held.remove(lease.key());
        }

        void awaitHolding(int count) {
            await().atMost(Duration.ofMinutes(1)).until(() -> held.size() == count);
        }
    }

    @AfterEach
    void stopNodes() {
        for (Node node : nodes) {
            node.leases.drain();
            node.leases.close();
            node.pool.close();
        }
    }

    @Test
    void keysSpreadEvenlyAsNodesComeAndGo() {
        Node first = new Node();
        first.awaitHolding(4);
        long oldest = first.held.values().stream().mapToLong(Lease::epoch).max().orElseThrow();

        Node second = new Node();
        second.awaitHolding(2);

        assertThat(first.held)
                .hasSize(2)
                .doesNotContainKeys(second.held.keySet().toArray(String[]::new));
        assertThat(second.held.values()).allMatch(lease -> lease.epoch() > oldest);

        first.leases.drain();
        second.awaitHolding(4);
    }

    @Test
    void theFenceRefusesANodeThatWasGivenUpForDead() {
        Node node = new Node();
        node.awaitHolding(4);
        Lease old = node.held.get("a");
        node.leases.fence(old);

        servers.jdbc()
                .sql("DELETE FROM nodes WHERE id = ?")
                .param(node.leases.node())
                .update();

        assertThatThrownBy(() -> node.leases.fence(old)).isInstanceOf(LeaseLostException.class);
        assertThat(old.isCurrent()).isFalse();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> node.held.getOrDefault("a", old).epoch() > old.epoch());
    }
}
