package dev.sluice.core.lease;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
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

/** Spreads keys evenly over the live nodes. */
public class Leases {
    /** How long a silent node keeps its leases. */
    public static final Duration TERM = Duration.ofSeconds(8);

    private static final Logger log = LoggerFactory.getLogger(Leases.class);
    private static final Duration DRAIN = Duration.ofSeconds(45);

    private final LeaseStore store;
    private final String node;
    private final Heartbeat heartbeat;
    private final Loop beats;
    private final Map<String, Balancer> balancers = new ConcurrentHashMap<>();
    private final ExecutorService releases = Executors.newCachedThreadPool(Threads.named("lease-release"));
    private volatile boolean draining;
    private volatile boolean withoutRedis;

    public Leases(LeaseStore store) {
        this.store = store;
        this.node = System.getenv().getOrDefault("HOSTNAME", "node") + "-"
                + ProcessHandle.current().pid() + "-"
                + UUID.randomUUID().toString().substring(0, 4);
        this.heartbeat = new Heartbeat(store, node);
        this.beats = Loop.every("heartbeat", Duration.ofSeconds(1), this::beat);
    }

    /** This node's name: its host, its process id and a random suffix. */
    public String node() {
        return node;
    }

    /** Offers this node for a kind of work. Leases are taken once the application has started, and drained first when it stops. */
    public void spread(String kind, LeaseHolder holder) {
        Balancer balancer = new Balancer(store, kind, node, holder, heartbeat, releases);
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

    /** Whether this node is renewing its leases, so that it holds exactly what it believes it does. */
    public boolean isInTouch() {
        return silence().filter(silence -> silence.compareTo(TERM) < 0).isPresent();
    }

    /** Whether another node offered to do this work, when this one last heard. */
    public boolean hasRivals(String kind) {
        return balancerOf(kind).hasRivals();
    }

    /** When this node last heard. */
    public boolean isHeldByAnother(String kind, String key) {
        return balancerOf(kind).isHeldByAnother(key);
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
