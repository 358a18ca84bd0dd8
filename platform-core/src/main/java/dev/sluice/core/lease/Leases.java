package dev.sluice.core.lease;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.SluiceSettings;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Spreads keys evenly over the live nodes, and fences commits by epoch. */
@Component
public class Leases {
    /** How long a silent node keeps its leases. */
    public static final Duration TERM = Duration.ofSeconds(8);

    private static final Logger log = LoggerFactory.getLogger(Leases.class);
    private static final Duration DRAIN = Duration.ofSeconds(45);

    private final JdbcClient jdbc;
    private final String node;
    private final Heartbeat heartbeat;
    private final Loop beats;
    private final Map<String, Balancer> balancers = new ConcurrentHashMap<>();
    private final ExecutorService releases = Executors.newCachedThreadPool(Threads.named("lease-release"));
    private volatile boolean draining;
    private volatile boolean withoutRedis;

    public Leases(HikariDataSource pool, SluiceSettings settings) {
        this.jdbc = JdbcClient.create(pool);
        this.node = System.getenv().getOrDefault("HOSTNAME", "node") + "-"
                + ProcessHandle.current().pid() + "-"
                + UUID.randomUUID().toString().substring(0, 4);
        this.heartbeat = new Heartbeat(pool, node, settings.roles());
        this.beats = Loop.every("heartbeat", Duration.ofSeconds(1), this::beat);
    }

    /** This node's name: its host, its process id and a random suffix. */
    public String node() {
        return node;
    }

    /** Offers this node for a kind of work. Leases are taken once the application has started, and drained first when it stops. */
    public void spread(String kind, LeaseHolder holder) {
        Balancer balancer = new Balancer(new LeaseTable(jdbc, kind, node), holder, heartbeat, releases);
        if (balancers.putIfAbsent(kind, balancer) != null) {
            throw new IllegalStateException("Leases of kind " + kind + " already have a holder");
        }
        if (beats.isRunning()) {
            balancer.loop().start();
        }
    }

    /** Looks at a kind's keys now rather than within a second. */
    public void keysChanged(String kind) {
        Optional.ofNullable(balancers.get(kind))
                .ifPresent(balancer -> balancer.loop().wake());
    }

    /**
     * Makes the surrounding transaction commit before any takeover, or not at all. Should this node freeze in the
     * middle, PostgreSQL ends the transaction after 5 idle seconds, so that its locks can't hold up the next owner.
     *
     * @throws LeaseLostException if the key may have another owner
     */
    public void fence(Lease lease) {
        boolean held =
                jdbc.sql("""
                SELECT set_config('idle_in_transaction_session_timeout', '5s', true) FROM leases
                WHERE kind = ? AND key = ? AND epoch = ? AND owner IS NOT NULL FOR SHARE""").params(lease.kind(), lease.key(), lease.epoch()).query(ResultSet::next);
        if (!held) {
            lease.revoke();
            keysChanged(lease.kind());
            throw new LeaseLostException(lease);
        }
    }

    @EventListener(ContextRefreshedEvent.class)
    public void start() {
        beats.start();
        balancers.values().forEach(balancer -> balancer.loop().start());
    }

    /** Runs before any bean stops, so that holders still have all they need to finish their work. */
    @EventListener(ContextClosedEvent.class)
    public void drain() {
        draining = true;
        try {
            CompletableFuture.allOf(balancers.values().stream()
                            .map(Balancer::releaseAll)
                            .toArray(CompletableFuture[]::new))
                    .get(DRAIN.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            log.warn("Stopping with work still in flight; its next owner will repeat it");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        beats.stop();
        heartbeat.close();
        releases.shutdownNow();
    }

    /** The kinds of work that this node offers to do. */
    Set<String> offered() {
        return balancers.entrySet().stream()
                .filter(kind -> !draining && !(withoutRedis && kind.getValue().needsBothServers()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    Optional<Duration> silence() {
        return heartbeat.silence();
    }

    Balancer balancerOf(String kind) {
        return requireNonNull(balancers.get(kind));
    }

    void setWithoutRedis(boolean without) {
        withoutRedis = without;
    }

    private void beat() {
        if (heartbeat.beat(offered())) {
            balancers.keySet().forEach(this::keysChanged);
        }
    }
}
