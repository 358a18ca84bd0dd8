package dev.sluice.iot.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Decodes entries, and sets aside what no stage could ever use so that it blocks nothing. */
@Component
class IngestDeadLetters {

    private static final Logger log = LoggerFactory.getLogger(IngestDeadLetters.class);
    private static final RedisScript<?> SET_ASIDE = Lua.script("iot/pipeline/ingest/set-aside");
    private static final int KEPT_PER_SHARD = 100;

    /** A value that a push accepted must pass here too, although a clock may have been set back since. */
    private static final long CLOCK_SLACK_MILLIS = 60_000;

    /** {@code data} is the entry's payload in Base64. */
    record IngestDeadLetter(
            String id, PipelineStage stage, int shard, String entry, Instant at, String error, String data) {}

    private final Lua lua;
    private final KeyPrefix stage;
    private final ValueSettings settings;
    private final MeterRegistry meters;

    IngestDeadLetters(Lua lua, KeyPrefix stage, ValueSettings settings, MeterRegistry meters) {
        this.lua = lua;
        this.stage = stage;
        this.settings = settings;
        this.meters = meters;
    }

    /** The usable part of an entry. A time is impossible only if it is so by the clocks of both servers. */
    List<ValueBatch> decode(Shard shard, String group, String id, byte[] data) {
        List<ValueBatch> batches;
        try {
            batches = EntryCodec.unpack(data);
        } catch (IllegalArgumentException e) {
            setAside(shard, group, id, "The entry cannot be decoded: " + e.getMessage() + ".", data);
            return List.of();
        }
        long now = Math.max(requireNonNull(RecordId.of(id).getTimestamp()), InstallationTime.millis());
        long latest = settings.latestAt(now) + CLOCK_SLACK_MILLIS;
        var usable = new ArrayList<ValueBatch>(batches.size());
        String error = null;
        for (ValueBatch batch : batches) {
            SampleColumns samples = batch.readings().samples();
            IntPredicate believable = i -> samples.at(i) >= 0 && samples.at(i) <= latest;
            usable.add(batch.with(batch.readings().where(believable)));
            if (usable.get(usable.size() - 1).readings().size() < samples.size()) {
                error = describe(
                        batch, batch.readings().where(believable.negate()).get(0));
            }
        }
        if (error != null) {
            setAside(shard, group, id, error, data);
        }
        return usable;
    }

    List<IngestDeadLetter> list(PipelineStage reader) {
        var letters = new ArrayList<IngestDeadLetter>();
        for (Shard shard : Shard.ALL) {
            var records = lua.redis()
                    .<String, byte[]>opsForStream()
                    .range(shard.deadLetters(stage, reader), Range.unbounded(), Limit.unlimited());
            for (var record : requireNonNull(records)) {
                Function<String, byte[]> field =
                        name -> requireNonNull(record.getValue().get(name));
                letters.add(new IngestDeadLetter(
                        record.getId().getValue() + "-" + shard.index(),
                        reader,
                        shard.index(),
                        new String(field.apply("entry"), UTF_8),
                        Instant.ofEpochMilli(requireNonNull(record.getId().getTimestamp())),
                        new String(field.apply("error"), UTF_8),
                        Base64.getEncoder().encodeToString(field.apply("data"))));
            }
        }
        return letters;
    }

    void clear(PipelineStage reader) {
        Shard.ALL.forEach(shard -> lua.redis().delete(shard.deadLetters(stage, reader)));
    }

    private static String describe(ValueBatch batch, Reading reading) {
        return "Values with an impossible time were left out, such as %s of %s:%s at %s. Check the driver that timed them."
                .formatted(
                        Problem.quote(reading.name()),
                        batch.tenantName(),
                        batch.deviceName(),
                        Instant.ofEpochMilli(reading.at()));
    }

    private void setAside(Shard shard, String group, String id, String error, byte[] data) {
        for (PipelineStage reader : PipelineStage.values()) {
            if (reader.group().equals(group)) {
                lua.run(SET_ASIDE, List.of(shard.deadLetters(stage, reader)), List.of(id, error, data, KEPT_PER_SHARD));
                meters.counter("sluice.pipeline.entries.refused", "stage", WireNames.of(reader))
                        .increment();
            }
        }
        if (group.equals(PipelineStage.ROUTER.group())) {
            log.warn("Entry {} of ingest shard {} went to dead letters. {}", id, shard.index(), error);
        }
    }
}
