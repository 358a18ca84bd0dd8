package dev.sluice.bulk.pull;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.ChannelListener;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.stereotype.Component;

/** This node's pull actions, with the one thread that exchanges their jobs and results with Redis. */
@Component
public class PullActions implements ChannelListener.Audience<String> {

    public static final String TYPE = "pull";

    /** Pub/Sub can lose a message, and nothing announces a timeout. */
    private static final Duration ROUTINE = Duration.ofMillis(250);

    private final PullBoard board;
    private final ChannelListener<String> asks;
    private final Map<String, PullAction> byName = new ConcurrentHashMap<>();
    private final Set<PullAction> due = ConcurrentHashMap.newKeySet();
    private final Loop loop = new Loop("pull-exchange", this::exchange);
    private long routineAt;

    PullActions(PullBoard board, RedisConnectionFactory connections) {
        this.board = board;
        this.asks = new ChannelListener<>(connections, "asks", board.askChannels(), this);
    }

    public BulkAction named(String name) {
        return byName.computeIfAbsent(name, same -> new PullAction(name, board, this::wake));
    }

    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop pullExchange() {
        return loop;
    }

    @Bean
    @ConditionalOnRole(Role.WORKER)
    Loop pullAsks() {
        return asks.loop();
    }

    @Override
    public String nameOf(String action) {
        return action;
    }

    @Override
    public String idOf(String name) {
        return name;
    }

    @Override
    public Set<String> wanted() {
        return byName.values().stream()
                .filter(PullAction::isInUse)
                .map(PullAction::name)
                .collect(Collectors.toSet());
    }

    @Override
    public void receive(String action, byte[] message) {
        catchUp(action);
    }

    @Override
    public void catchUp(String action) {
        Optional.ofNullable(byName.get(action)).ifPresent(this::wake);
    }

    private void wake(PullAction action) {
        if (due.add(action)) {
            loop.wake();
        }
    }

    private Duration exchange() {
        long now = SteadyClock.SYSTEM.millis();
        boolean routine = now >= routineAt;
        if (routine) {
            routineAt = now + ROUTINE.toMillis();
            byName.values().stream().filter(PullAction::isInUse).forEach(due::add);
        }
        Loop.forEach(List.copyOf(due), action -> {
            due.remove(action);
            asks.listenTo(action.name());
            if (action.exchange(routine)) {
                wake(action);
            }
        });
        return wanted().isEmpty() ? Duration.ofMinutes(1) : ROUTINE;
    }
}
