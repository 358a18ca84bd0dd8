package dev.sluice.iot.edge.uplink;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Remembers each site's latest parcels, so that a lost reply doesn't give durable groups their values twice. */
@Component
@ConditionalOnRole(Role.API)
class AcceptedParcels {
    private static final RedisScript<?> NOTE = Lua.script("iot/edge/uplink/note");

    /** Several requests' worth. Only those that were under way can be repeated. */
    private static final int KEPT = 10_000;

    private static final Duration KEPT_FOR = Duration.ofDays(7);

    private final StringRedisTemplate redis;
    private final Lua lua;
    private final KeyPrefix stage;

    AcceptedParcels(StringRedisTemplate redis, Lua lua, KeyPrefix stage) {
        this.redis = redis;
        this.lua = lua;
        this.stage = stage;
    }

    List<Parcel> withoutRepeats(String site, List<Parcel> parcels) {
        if (parcels.isEmpty()) {
            return parcels;
        }
        List<@Nullable Double> seen = requireNonNull(
                redis.opsForZSet().score(keyOf(site), idsOf(parcels).toArray()));
        return IntStream.range(0, parcels.size())
                .filter(i -> seen.get(i) == null)
                .mapToObj(parcels::get)
                .toList();
    }

    void note(String site, List<Parcel> parcels) {
        if (!parcels.isEmpty()) {
            lua.run(
                    NOTE,
                    List.of(keyOf(site)),
                    Stream.<Object>concat(
                                    Stream.of(KEPT, KEPT_FOR.toSeconds(), InstallationTime.millis()), idsOf(parcels))
                            .toList());
        }
    }

    private String keyOf(String site) {
        return stage.key("sites", site, "parcels");
    }

    private static Stream<String> idsOf(List<Parcel> parcels) {
        return parcels.stream().map(parcel -> Long.toHexString(parcel.id()));
    }
}
