package dev.sluice.bulk.pull;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.http.OnDemand;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.WireFormat;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** Offers jobs to the user's own workers. A node has one for each action, which outlasts edits of the action. */
final class PullAction implements BulkAction, OnDemand {

    private static final JsonMapper JSON = WireFormat.mapper();
    private static final int OFFERS_AT_ONCE = 1000;

    /** A job that is offered or running. Its fate is asked for at {@code dueAt}. */
    private static final class Open {
        final ActionCall call;
        final CompletableFuture<List<ItemResult>> answer = new CompletableFuture<>();
        long dueAt = SteadyClock.SYSTEM.millis() + PullBoard.OFFERS_STAND.toMillis();

        Open(ActionCall call) {
            this.call = call;
        }

        void endAll(ItemResult result) {
            answer.complete(Collections.nCopies(call.items().size(), result));
        }
    }

    private final String name;
    private final PullBoard board;
    private final Consumer<PullAction> wake;

    /** Begins each token, and names this node's inbox. */
    private final String node = UUID.randomUUID().toString().replace("-", "");

    private final Queue<Open> unoffered = new ConcurrentLinkedQueue<>();
    private final Set<Runnable> waitingForDemand = ConcurrentHashMap.newKeySet();
    private final AtomicInteger claimed = new AtomicInteger();
    private volatile int wanted;
    private volatile boolean hasWorkers = true;
    private volatile long usedAt;
    private volatile boolean hasOpenJobs;

    // These belong to the thread that exchanges.
    private final Map<String, Open> open = new HashMap<>();
    private long tokens;

    /** {@code wake} asks for an {@link #exchange}. */
    PullAction(String name, PullBoard board, Consumer<PullAction> wake) {
        this.name = name;
        this.board = board;
        this.wake = wake;
    }

    static String nodeOf(String token) {
        return token.substring(0, Math.max(0, token.indexOf('-')));
    }

    String name() {
        return name;
    }

    @Override
    public String type() {
        return PullActions.TYPE;
    }

    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        var job = new Open(call);
        unoffered.add(job);
        wake.accept(this);
        return job.answer;
    }

    @Override
    public int wanted(Runnable whenMore) {
        boolean wasIdle = !isInUse();
        usedAt = SteadyClock.SYSTEM.millis();
        waitingForDemand.add(whenMore);
        if (wasIdle) {
            wake.accept(this);
        }
        return Math.max(0, wanted - claimed.get());
    }

    @Override
    public void noteClaimed() {
        claimed.incrementAndGet();
    }

    @Override
    public boolean hasWorkers() {
        return hasWorkers;
    }

    /** Whether a group has lately had jobs for it here. */
    boolean isInUse() {
        return hasOpenJobs
                || SteadyClock.SYSTEM.millis() - usedAt < Duration.ofSeconds(5).toMillis();
    }

    /** Returns whether more offers wait. A {@code routine} one also asks after overdue jobs. */
    boolean exchange(boolean routine) {
        if (routine && unoffered.isEmpty()) {
            // Some that were claimed have gone back to their queues instead.
            claimed.set(0);
        }
        long now = SteadyClock.SYSTEM.millis();
        List<String> overdue = routine
                ? open.entrySet().stream()
                        .filter(job -> job.getValue().dueAt <= now)
                        .map(Map.Entry::getKey)
                        .toList()
                : List.of();
        Map<String, String> offers = takeOffers();
        wanted = 0;
        PullBoard.News news = board.exchange(name, node, overdue, offers);
        claimed.updateAndGet(count -> Math.max(0, count - offers.size()));
        wanted = news.wanted();
        hasWorkers = news.hasWorkers();
        news.results().forEach(this::finish);
        for (int i = 0; i < overdue.size(); i++) {
            follow(overdue.get(i), news.fates().get(i), now);
        }
        hasOpenJobs = !open.isEmpty();
        if (wanted > 0 || routine) {
            List.copyOf(waitingForDemand).stream()
                    .filter(waitingForDemand::remove)
                    .forEach(Runnable::run);
        }
        return !unoffered.isEmpty();
    }

    /** If the exchange fails, they are found to be untaken once they are overdue. */
    private Map<String, String> takeOffers() {
        var offers = new LinkedHashMap<String, String>();
        while (offers.size() < OFFERS_AT_ONCE && !unoffered.isEmpty()) {
            Open job = unoffered.remove();
            // Offers of one millisecond are taken in the order of their tokens.
            String token = node + "-" + HexFormat.of().toHexDigits(tokens++);
            open.put(token, job);
            hasOpenJobs = true;
            offers.put(token, jsonOf(token, job.call));
        }
        return offers;
    }

    private void finish(String result) {
        int space = result.indexOf(' ');
        Open job = open.remove(result.substring(0, space));
        if (job != null) {
            job.answer.complete(JSON.readValue(result.substring(space + 1), WorkerResult.class)
                    .of(job.call.items()));
        }
    }

    private void follow(String token, String fate, long now) {
        Open job = open.get(token);
        if (job == null) {
            return;
        }
        switch (fate) {
            case "untaken" -> requireNonNull(open.remove(token)).endAll(ItemResult.withdrawn());
            case "timeout" ->
                requireNonNull(open.remove(token))
                        .endAll(ItemResult.retryable(
                                "timeout", "the worker gave no result within " + Durations.format(job.call.timeout())));
            // Redis may lose it meanwhile, and a timeout may be an hour.
            default ->
                job.dueAt = now
                        + Math.min(Long.parseLong(fate), Duration.ofSeconds(10).toMillis());
        }
    }

    /** Items are JSON already, and tokens, ids and tenants' names hold nothing that needs escaping. */
    private static String jsonOf(String token, ActionCall call) {
        return "{\"token\":\"" + token + "\",\"tenant\":\"" + call.tenant().name() + "\",\"taskGroupId\":\""
                + call.taskGroupId() + "\",\"attempt\":" + call.attempt() + ",\"items\":"
                + call.items().stream()
                        .map(item -> "{\"id\":\"" + item.id() + "\",\"index\":" + item.index() + ",\"item\":"
                                + item.json() + "}")
                        .collect(Collectors.joining(",", "[", "]}"));
    }
}
