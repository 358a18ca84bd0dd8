package dev.sluice.iot.ingest;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.metrics.Gauges;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** How far behind each stage is, over all shards. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class PipelineProgress {

    private static final RedisScript<?> PROGRESS = Lua.script(Lua.STREAMS, "ingest/progress");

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
        return new Gauges<StageProgress>(
                        meters, progress -> Tags.of("stage", progress.stage().group()))
                .add("sluice.pipeline.backlog", StageProgress::backlog)
                .add("sluice.pipeline.pending", StageProgress::pending)
                .add("sluice.pipeline.oldest.age.seconds", progress -> progress.oldestAgeMs() / 1000.0)
                .add("sluice.pipeline.dead.letters", StageProgress::deadLetters)
                .refreshedFrom("pipeline-gauges", Duration.ofSeconds(5), this::all);
    }

    List<StageProgress> all() {
        return Stream.of(PipelineStage.values()).map(this::of).toList();
    }

    private StageProgress of(PipelineStage reader) {
        var total = new StageProgress(reader, 0, 0, 0, 0);
        for (Shard shard : Shard.ALL) {
            var keys = new ArrayList<>(shard.keys(stage));
            keys.add(shard.deadLetters(stage, reader));
            Lua.Row row = lua.run(PROGRESS, keys, List.of(reader.group()));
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
