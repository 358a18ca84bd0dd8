package dev.sluice.bulk.queue;

import dev.sluice.bulk.item.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * A partition's sorted sets, for its one dispatcher thread. After any exception nothing is known about them until
 * {@link #open} has emptied them.
 */
public final class JobQueue {

    /** Asks for a group's first jobs or, with {@code fromTail}, its last. */
    public record Claim(ScoreRange scores, int count, boolean fromTail) {}

    /** {@code nextDueAt} is {@link Long#MAX_VALUE} when no job is left waiting. */
    public record Promotion(int moved, long nextDueAt) {}

    /** The state holds the load that the console shows, so it must not outlast its owner for long. */
    private static final String STATE_LIFE_MILLIS = "30000";

    private static final String PROMOTE_AT_ONCE = "1000";
    private static final String SAMPLES_KEPT = "180";

    private final StringRedisTemplate redis;
    private final PartitionKeys keys;
    private final long epoch;
    private long calls;

    public JobQueue(PartitionRedis redis, int partition, long epoch) {
        this.redis = redis.of(partition);
        this.keys = redis.keys(partition);
        this.epoch = epoch;
    }

    public void open() {
        calls++;
        Long opened = redis.execute(
                Scripts.OPEN, List.of(keys.state(), keys.registry()), Long.toString(epoch), token(), STATE_LIFE_MILLIS);
        if (!Objects.equals(opened, 1L)) {
            throw new QueueLostException("a later owner has the queues");
        }
    }

    public Optional<Integer> checkpointedWorkers() {
        return Optional.ofNullable(redis.opsForValue().get(keys.workers())).map(Integer::valueOf);
    }

    /** It costs one call for each resource. */
    public void addReady(Map<ScoreRange, List<Job>> jobs) {
        Map<String, List<String>> bySet = new HashMap<>();
        jobs.forEach((scores, some) -> bySet.computeIfAbsent(keys.ready(scores.resourceKey()), set -> new ArrayList<>())
                .addAll(members(scores, some, job -> scores.score(job.first()))));
        bySet.forEach(this::add);
    }

    public void addDelayed(ScoreRange scores, List<Job> jobs) {
        add(keys.delayed(scores.feed()), members(scores, jobs, Job::dueAt));
    }

    /** The jobs of all claims, in their order. The dispatcher counts its jobs, so fewer than it asks for is a loss. */
    public List<Job> claim(List<Claim> claims) {
        List<String> sets = new ArrayList<>();
        List<String> arguments = new ArrayList<>();
        for (Claim claim : claims) {
            ScoreRange scores = claim.scores();
            sets.add(keys.ready(scores.resourceKey()));
            arguments.addAll(List.of(
                    scores.lowest(),
                    scores.highest(),
                    Integer.toString(claim.count()),
                    claim.fromTail() ? "tail" : "head"));
        }
        List<String> jobs = run(Scripts.CLAIM, sets, arguments);
        if (jobs.size() != claims.stream().mapToInt(Claim::count).sum()) {
            throw new QueueLostException("jobs are missing from a ready queue");
        }
        return jobs.stream().map(JobCodec::decode).toList();
    }

    /** Call it only when a job is due. */
    public Promotion promote(ScoreRange scores, long now) {
        List<String> reply = run(Scripts.PROMOTE, setsOf(scores), List.of(Long.toString(now), PROMOTE_AT_ONCE));
        int moved = Integer.parseInt(reply.get(0));
        if (moved == 0) {
            throw new QueueLostException("jobs are missing from a delayed set");
        }
        long next = (long) Double.parseDouble(reply.get(1));
        return new Promotion(moved, next < 0 ? Long.MAX_VALUE : next);
    }

    public void drop(ScoreRange scores) {
        run(Scripts.DROP, setsOf(scores), List.of(scores.lowest(), scores.highest()));
    }

    /** Publishes the load, also as a sample if asked, and returns the commands that have arrived. */
    public List<Resize> report(PartitionLoad load, boolean sample) {
        String text = PartitionBoard.JSON.writeValueAsString(load);
        List<String> commands = run(
                Scripts.REPORT,
                List.of(keys.workers(), keys.commands(), keys.samples()),
                List.of(STATE_LIFE_MILLIS, text, Integer.toString(load.workers()), sample ? text : "", SAMPLES_KEPT));
        return commands.stream()
                .map(command -> PartitionBoard.JSON.readValue(command, Resize.class))
                .toList();
    }

    private List<String> setsOf(ScoreRange scores) {
        return List.of(keys.registry(), keys.delayed(scores.feed()), keys.ready(scores.resourceKey()));
    }

    private static List<String> members(ScoreRange scores, List<Job> jobs, ToLongFunction<Job> score) {
        List<String> members = new ArrayList<>(2 * jobs.size());
        for (Job job : jobs) {
            members.add(Long.toString(score.applyAsLong(job)));
            members.add(JobCodec.encode(scores, job));
        }
        return members;
    }

    private void add(String set, List<String> members) {
        if (!members.isEmpty()) {
            run(Scripts.ADD, List.of(keys.registry(), set), members);
        }
    }

    private List<String> run(RedisScript<List<String>> script, List<String> ownKeys, List<String> ownArguments) {
        List<String> allKeys = new ArrayList<>(ownKeys);
        allKeys.add(0, keys.state());
        List<String> arguments = new ArrayList<>(List.of(token()));
        calls++;
        arguments.add(token());
        arguments.addAll(ownArguments);
        List<String> reply = redis.execute(script, allKeys, arguments.toArray());
        if (reply == null || reply.isEmpty() || !"ok".equals(reply.get(0))) {
            throw new QueueLostException("Redis has lost or rolled back the queues");
        }
        return reply.subList(1, reply.size());
    }

    private String token() {
        return epoch + ":" + calls;
    }
}
