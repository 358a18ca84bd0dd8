package dev.sluice.iot.pipeline.ingest;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.DeviceId;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One of the ingest streams. A device always uses the same one, so its values stay in order. */
public record Shard(int index) {

    /** Not a setting: a poller that disagreed with the pipeline would write to streams that nobody reads. */
    private static final int COUNT = 4;

    public static final List<Shard> ALL =
            IntStream.range(0, COUNT).mapToObj(Shard::new).toList();

    private static final List<String> TAGS =
            ALL.stream().map(shard -> "{shard_" + shard.index + "}").toList();

    public static Shard of(DeviceId device) {
        return ALL.get(Math.floorMod(device.value(), COUNT));
    }

    /** A key in this shard's Cluster slot. */
    public String key(KeyPrefix stage, String name) {
        return stage.key("ingest", tag(), name);
    }

    private String tag() {
        return TAGS.get(index);
    }

    String stream(KeyPrefix stage) {
        return key(stage, "stream");
    }

    /** In the order that shard.lua expects. */
    List<String> keys(KeyPrefix stage) {
        return List.of(stream(stage), key(stage, "counters"), key(stage, "sources"));
    }

    /** The lowest source that an entry of this shard can have if it first arrived at this time or later. */
    public String sourceAt(long millis) {
        return String.format(Locale.ROOT, "%d:%013d:", index, millis);
    }

    /** When the entry with this source first arrived. */
    public static long timeOf(String source) {
        return Long.parseLong(source.split(":", 3)[1]);
    }

    String deadLetters(KeyPrefix stage, PipelineStage reader) {
        return key(stage, "dead-letters/" + WireNames.of(reader));
    }
}
