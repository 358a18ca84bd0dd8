package dev.sluice.bulk.pull;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.ForWorkers;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.ChannelListener;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.WaitingLines;
import dev.sluice.core.wire.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.RawValue;

@Tag(name = "Pull workers")
@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1")
class WorkerController implements ChannelListener.Audience<String> {

    private static final int MOST_JOBS = 1000;
    private static final Duration SHORTEST_WAIT = Duration.ofMillis(250);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(500);
    private static final Pattern WORKER = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,128}");
    private static final Pattern TOKEN = Pattern.compile("[0-9a-f]{32}-[0-9a-f]{16}");
    private static final PulledJobs NOTHING = new PulledJobs(List.of());

    record JobRequest(
            @Nullable String worker,
            @Nullable Integer max,
            @JsonProperty("wait") @Nullable Duration longestWait) {}

    /** Only for OpenAPI, since jobs are passed on as the JSON that Redis holds. */
    record PulledJob(String token, String tenant, UUID taskGroupId, int attempt, List<PulledItem> items) {}

    record PulledItem(
            String id, int index, @Schema(type = "object") JsonNode item) {}

    record PulledJobs(
            @ArraySchema(schema = @Schema(implementation = PulledJob.class))
            List<RawValue> jobs) {}

    record WorkerResults(@Nullable List<@Nullable WorkerResult> results) {}

    record JobTokens(@Nullable List<@Nullable String> tokens) {}

    /** {@code refused} are the tokens whose jobs have timed out or have a result already. */
    record TokenReceipt(int accepted, List<String> refused) {}

    private final Actions actions;
    private final PullBoard board;
    private final JsonMapper json;
    private final WaitingLines<String, PulledJobs> lines = new WaitingLines<>("job-pulls", NOTHING);
    private final ChannelListener<String> offers;

    WorkerController(Actions actions, PullBoard board, JsonMapper json, RedisConnectionFactory connections) {
        this.actions = actions;
        this.board = board;
        this.json = json;
        this.offers = new ChannelListener<>(connections, "offers", board.offerChannels(), this);
    }

    @Operation(summary = "Take jobs, waiting for some if there are none")
    @PostMapping("/actions/{name}/pull")
    @ForWorkers
    DeferredResult<PulledJobs> pullJobs(Caller caller, @PathVariable String name, @RequestBody JobRequest request) {
        Action action = require(name);
        String worker = request.worker();
        if (worker == null || !WORKER.matcher(worker).matches()) {
            throw Problem.invalid("worker", "must name this worker in 1 to 128 characters, with no control character.");
        }
        int most = requireNonNullElse(request.max(), 1);
        if (most < 1 || most > MOST_JOBS) {
            throw Problem.invalid("max", most + " is outside 1 to " + MOST_JOBS + ".");
        }
        // Jobs are offered only once somebody asks, so even a worker that doesn't wait must give that a moment.
        Duration wait = Durations.within(
                "wait", requireNonNullElse(request.longestWait(), Duration.ZERO), Duration.ZERO, Duration.ofMinutes(1));
        Duration patience = Collections.max(List.of(wait, SHORTEST_WAIT));
        var ask = new PullBoard.Ask(
                worker, most, UUID.randomUUID(), InstallationTime.now().plus(patience));
        DeferredResult<PulledJobs> result = lines.join(caller.account(), name, patience, () -> {
            List<String> jobs = caller.isActive() ? board.take(action, ask) : List.of();
            return new WaitingLines.Look<>(
                    new PulledJobs(jobs.stream().map(RawValue::new).toList()),
                    jobs.isEmpty() && caller.isActive() ? LOOK_AGAIN : null);
        });
        offers.listenTo(name);
        return result;
    }

    @Operation(summary = "Say what became of jobs. A result that comes after its job's timeout is refused")
    @PostMapping("/actions/{name}/results")
    @ForWorkers
    TokenReceipt reportResults(@PathVariable String name, @RequestBody WorkerResults request) {
        require(name);
        var byNode = new HashMap<String, Map<String, String>>();
        for (WorkerResult result : listed("results", request.results())) {
            String token = checked(result.token());
            if (result.status() == null) {
                throw Problem.invalid("status", "is required. Use succeeded, failed or retry.");
            }
            if (byNode.computeIfAbsent(PullAction.nodeOf(token), any -> new LinkedHashMap<>())
                            .put(token, json.writeValueAsString(result))
                    != null) {
                throw Problem.invalid("token", Problem.quote(token) + " has two results. Keep one.");
            }
        }
        List<String> refused = byNode.entrySet().stream()
                .flatMap(node -> board.report(name, node.getKey(), node.getValue()).stream())
                .toList();
        return new TokenReceipt(byNode.values().stream().mapToInt(Map::size).sum() - refused.size(), refused);
    }

    @Operation(summary = "Start the timeout of jobs again")
    @PostMapping("/actions/{name}/extend")
    @ForWorkers
    TokenReceipt extendJobs(@PathVariable String name, @RequestBody JobTokens request) {
        List<String> tokens = listed("tokens", request.tokens()).stream()
                .map(WorkerController::checked)
                .toList();
        List<String> refused = board.extend(require(name), tokens);
        return new TokenReceipt(tokens.size() - refused.size(), refused);
    }

    @Operation(summary = "List the workers that have pulled an action's jobs lately")
    @GetMapping("/admin/actions/{name}/workers")
    Page<PullBoard.Worker> listWorkers(@PathVariable String name, PageRequest page) {
        return page.slice(board.workers(require(name).name()), PullBoard.Worker::name);
    }

    @Bean
    Loop pullOffers() {
        return offers.loop();
    }

    @EventListener(ContextClosedEvent.class)
    void close() {
        lines.close();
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
        return lines.keys();
    }

    @Override
    public void receive(String action, byte[] message) {
        lines.wake(action);
    }

    @Override
    public void catchUp(String action) {
        lines.wake(action);
    }

    private Action require(String name) {
        return actions.find(name)
                .filter(action -> action.handler() instanceof PullAction)
                .orElseThrow(() -> Problem.notFound("pull action", name));
    }

    private static <T> List<T> listed(String field, @Nullable List<@Nullable T> given) {
        if (given == null || given.size() > MOST_JOBS || given.contains(null)) {
            throw Problem.invalid(field, "must be a list of up to " + MOST_JOBS + ", with no null.");
        }
        return given.stream().filter(Objects::nonNull).toList();
    }

    private static String checked(@Nullable String token) {
        if (token == null || !TOKEN.matcher(token).matches()) {
            throw Problem.invalid("token", "must be one that a pull gave.");
        }
        return token;
    }
}
