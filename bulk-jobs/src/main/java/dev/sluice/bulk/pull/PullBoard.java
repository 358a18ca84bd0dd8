package dev.sluice.bulk.pull;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.LuaFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Where a pull action's jobs pass between the nodes that run its groups and those that its workers call. It is in Redis. */
@Component
class PullBoard {

    /** An offer that no worker has taken by then goes back to its queue, so that a pause, a limit and a window still hold. */
    static final Duration OFFERS_STAND = Duration.ofSeconds(1);

    private static final Duration SILENT_WORKERS_COUNT = Duration.ofSeconds(10);
    private static final int REPLY_BYTES = 4 << 20;

    private static final RedisScript<List<String>> TAKE = script("take");
    private static final RedisScript<List<String>> REPORT = script("report");
    private static final RedisScript<List<String>> EXTEND = script("extend");
    private static final RedisScript<List<String>> EXCHANGE = script("exchange");

    /** One pull, which waits until {@code lapsesAt}. */
    record Ask(String worker, int most, UUID id, Instant lapsesAt) {}

    record Worker(String name, Instant lastSeenAt) {}

    /** {@code fates} are those of the overdue tokens, as exchange.lua gives them. Each result is a token, a space and JSON. */
    record News(int wanted, boolean hasWorkers, List<String> fates, List<String> results) {}

    private final StringRedisTemplate redis;
    private final KeyPrefix stage;

    PullBoard(StringRedisTemplate redis, KeyPrefix stage) {
        this.redis = redis;
        this.stage = stage;
    }

    /** The start of the channels that say that an action has new offers. Its name follows. */
    String offerChannels() {
        return stage.key("wake", "offers", "");
    }

    /** The same for asks and results. */
    String askChannels() {
        return stage.key("wake", "asks", "");
    }

    /** Each job as JSON. If there is none, the ask is noted. */
    List<String> take(Action action, Ask ask) {
        long left = Duration.between(InstallationTime.now(), ask.lapsesAt()).toMillis();
        return run(
                TAKE,
                action.name(),
                "",
                Stream.of(
                        ask.worker(),
                        ask.most(),
                        REPLY_BYTES,
                        action.timeout().toMillis(),
                        ask.most() + ":" + ask.id(),
                        left,
                        askChannels() + action.name()));
    }

    /** Takes JSON by token, all from one node's offers. Returns the tokens that no worker holds. */
    List<String> report(String action, String node, Map<String, String> results) {
        return run(REPORT, action, node, Stream.concat(Stream.of(askChannels() + action), inTurn(results)));
    }

    /** Returns the tokens that no worker holds. */
    List<String> extend(Action action, List<String> tokens) {
        return run(
                EXTEND,
                action.name(),
                "",
                Stream.concat(Stream.of(action.timeout().toMillis()), tokens.stream()));
    }

    News exchange(String action, String node, List<String> overdue, Map<String, String> offers) {
        Stream<?> head = Stream.of(
                offerChannels() + action, OFFERS_STAND.toMillis(), SILENT_WORKERS_COUNT.toMillis(), overdue.size());
        List<String> reply = run(
                EXCHANGE,
                action,
                node,
                Stream.of(head, overdue.stream(), inTurn(offers)).flatMap(part -> part));
        return new News(
                Integer.parseInt(reply.get(0)),
                reply.get(1).equals("1"),
                reply.subList(2, 2 + overdue.size()),
                reply.subList(2 + overdue.size(), reply.size()));
    }

    List<Worker> workers(String action) {
        return requireNonNull(redis.opsForZSet().rangeWithScores(key(action, "workers"), 0, -1)).stream()
                .map(worker -> new Worker(
                        requireNonNull(worker.getValue()),
                        Instant.ofEpochMilli(requireNonNull(worker.getScore()).longValue())))
                .toList();
    }

    private List<String> run(RedisScript<List<String>> script, String action, String node, Stream<?> arguments) {
        List<String> keys = Stream.of("offers", "jobs", "running", "asks", "workers", "results/" + node)
                .map(name -> key(action, name))
                .toList();
        return requireNonNull(
                redis.execute(script, keys, arguments.map(Object::toString).toArray()));
    }

    private String key(String action, String name) {
        return stage.key("pull", "{" + KeyPrefix.escape(action) + "}", name);
    }

    private static Stream<String> inTurn(Map<String, String> byToken) {
        return byToken.entrySet().stream().flatMap(one -> Stream.of(one.getKey(), one.getValue()));
    }

    @SuppressWarnings("unchecked") // A script's result type can't be generic.
    private static RedisScript<List<String>> script(String name) {
        return LuaFiles.script((Class<List<String>>) (Class<?>) List.class, "bulk/pull/board", "bulk/pull/" + name);
    }
}
