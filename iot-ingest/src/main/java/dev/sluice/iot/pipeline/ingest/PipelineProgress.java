package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.metrics.Gauges;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** How far behind each stage is, over all shards. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
public class PipelineProgress {

    private static final RedisScript<?> PROGRESS = Lua.script(Lua.STREAMS, "iot/pipeline/ingest/progress");
    private static final List<PipelineStage> READERS = List.of(PipelineStage.values());

    /** {@code backlog} counts values not yet read; {@code pending} and {@code deadLetters} count stream entries. */
    record StageProgress(PipelineStage stage, long backlog, long pending, long oldestAgeMs, long deadLetters) {}

    private final Lua lua;
    private final KeyPrefix stage;

    PipelineProgress(Lua lua, KeyPrefix stage) {
        this.lua = lua;
        this.stage = stage;
    }

    @Bean
    @ConditionalOnRole(Role.PIPELINE)
    Loop pipelineGauges(MeterRegistry meters) {
        return new Gauges<StageProgress>(meters, progress -> Tags.of("stage", WireNames.of(progress.stage())))
                .add("sluice.pipeline.backlog", StageProgress::backlog)
                .add("sluice.pipeline.pending", StageProgress::pending)
                .add("sluice.pipeline.oldest.age.seconds", progress -> progress.oldestAgeMs() / 1000.0)
                .add("sluice.pipeline.dead.letters", StageProgress::deadLetters)
                .refreshedFrom("pipeline-gauges", Duration.ofSeconds(5), this::all);
    }

    /** Whether history has every value that was accepted longer ago than this. */
    public boolean historyHasAllOlderThan(Duration age) {
        StageProgress history = all().get(READERS.indexOf(PipelineStage.HISTORY));
        return history.backlog() + history.pending() == 0 || history.oldestAgeMs() < age.toMillis();
    }

    List<StageProgress> all() {
        List<Lua.Row> shards = Shard.ALL.stream().map(this::of).toList();
        return IntStream.range(0, READERS.size())
                .mapToObj(place -> total(
                        READERS.get(place),
                        shards.stream().map(shard -> shard.row(place)).toList()))
                .toList();
    }

    private Lua.Row of(Shard shard) {
        var keys = new ArrayList<>(shard.keys(stage));
        READERS.forEach(reader -> keys.add(shard.deadLetters(stage, reader)));
        return lua.run(
                PROGRESS, keys, READERS.stream().map(PipelineStage::group).toList());
    }

    private static StageProgress total(PipelineStage reader, List<Lua.Row> shards) {
        var total = new StageProgress(reader, 0, 0, 0, 0);
        for (Lua.Row row : shards) {
            total = new StageProgress(
                    reader,
                    total.backlog() + row.number(0),
                    total.pending() + row.number(1),
                    Math.max(total.oldestAgeMs(), row.number(2)),
                    total.deadLetters() + row.number(3));
        }
        return total;
    }
}
