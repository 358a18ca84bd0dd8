package dev.sluice.iot.subscription.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.BatchesCodec;
import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueJson;
import dev.sluice.testing.Servers;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.core.script.RedisScript;

/** The scripts that append, save and trim, on a real Redis. */
class StreamScriptsTest {

    private static final SubscriptionId ID = new SubscriptionId(1);
    private static final LettuceConnectionFactory REDIS = connect();

    private final KeyPrefix stage = new KeyPrefix(UUID.randomUUID().toString());

    @AutoClose
    private final Lua lua = new Lua(REDIS);

    private final SubscriptionScripts scripts = new SubscriptionScripts(lua, stage);

    @Test
    void aSaveTakesPackedCopiesWhichGiveTheStreamsJsonBack() {
        byte[] json = append("0:1:a", 1.5, "é", 7L);
        append("0:1:a", 2.5);

        SavedPage page = save("0:1:a", "0:1:never");

        StreamEntry stored =
                StreamEntry.decode(StreamEntry.encode(page.firstEntries())).get(0);
        assertThat(page.firstEntries()).hasSize(1);
        assertThat(page.keyOfEntries()).endsWith("/unarchived");
        assertThat(stored.values()).isEqualTo(json);
        assertThat(page.missingSources()).containsExactly("0:1:never");
    }

    @Test
    void aSaveReadsTheStreamItselfWhereTheCopiesBeginTooLate() {
        byte[] first = append("0:1:a", 1L);
        lua.redis().delete(ID.key(stage, "unarchived"));
        byte[] second = append("0:2:b", 2L);

        assertThat(save().firstEntries()).map(StreamEntry::values).containsExactly(first, second);
    }

    @Test
    void aTrimmedEntryIsStillSavedAndItsCopyCountsUntilThen() {
        byte[] first = append("0:1:a", "x".repeat(50_000));
        byte[] second = append("0:2:b", 2L);

        assertThat(bytesAfterTrimmingTo(1)).isBetween(50_000L, 52_000L);
        assertThat(lua.redis().opsForStream().size(ID.key(stage, "stream"))).isOne();
        assertThat(archiveAll()).map(StreamEntry::values).containsExactly(first, second);
        assertThat(bytesAfterTrimmingTo(1)).isLessThan(1000L);
    }

    @Test
    void theBytesThatAStreamTakesFollowItsEntries() {
        append("0:1:a", "x".repeat(50_000));
        append("0:2:b", "x".repeat(1000));
        archiveAll();

        assertThat(bytesAfterTrimmingTo(2)).isBetween(51_000L, 53_000L);
        assertThat(bytesAfterTrimmingTo(1)).isBetween(1000L, 2000L);
    }

    @Test
    void aTrimLeavesTheStreamWholeForAGroupThatItsCallerHasYetToHearOf() {
        append("0:1:a", 1L);
        append("0:2:b", 2L);
        String stream = ID.key(stage, "stream");
        lua.redis().opsForStream().createGroup(stream, ReadOffset.from("0"), "new");

        assertThat(trim(1, "cached").number(0)).isEqualTo(StreamTrimmer.UNKNOWN_GROUP);
        assertThat(lua.redis().opsForStream().size(stream)).isEqualTo(2);

        // Still unknown, so a reader made it in Redis, and it holds nothing back.
        trim(1, "fresh");
        assertThat(lua.redis().opsForStream().size(stream)).isOne();
    }

    private byte[] append(String source, Object... values) {
        List<ValueBatch> batches = List.of(Samples.batch(
                1, Stream.of(values).map(value -> Samples.good(5, value)).toList()));
        byte[] json = ValueJson.write(ValueBatch.valuesOf(batches));
        run(
                SubscriptionScripts.script("append"),
                List.of("wake", 0, 1, source, values.length, 5, 5, json, BatchesCodec.encode(batches)));
        return json;
    }

    private SavedPage save(String... sources) {
        return new SavedPage(run(
                SubscriptionScripts.script("checkpoint", "save"),
                Stream.concat(Stream.of(Checkpoint.FIRST_HEAD, "100", "token", ""), Stream.of(sources))
                        .toList()));
    }

    /** Saves, confirms the save, and returns its entries. */
    private List<StreamEntry> archiveAll() {
        SavedPage page = save();
        List<StreamEntry> entries = lua
                .redis()
                .<String, byte[]>opsForStream()
                .range(page.keyOfEntries(), Range.closed("0", page.lastId()))
                .stream()
                .map(StreamEntry::of)
                .toList();
        run(SubscriptionScripts.script("checkpoint", "check"), List.of(page.head()));
        return entries;
    }

    private long bytesAfterTrimmingTo(int maxBacklog) {
        return trim(maxBacklog, "cached").number(2);
    }

    private Lua.Row trim(int maxBacklog, String groups) {
        return run(SubscriptionScripts.script("losses", "trim"), List.of(0, maxBacklog, 0, "unneeded", 0, groups));
    }

    private Lua.Row run(RedisScript<?> script, List<?> arguments) {
        return scripts.run(script, ID, List.of(), arguments);
    }

    private static LettuceConnectionFactory connect() {
        var server = new RedisStandaloneConfiguration(
                "127.0.0.1", Servers.shared().redis().port());
        server.setPassword(Servers.shared().redis().password());
        var connections = new LettuceConnectionFactory(server);
        connections.start();
        return connections;
    }
}
