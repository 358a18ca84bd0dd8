package dev.sluice.iot.history.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BucketEdgesTest {
    private static List<String> edges(String from, String to, String bucket, String zone) {
        ZoneId id = ZoneId.of(zone);
        long[] edges = BucketEdges.of(
                OffsetDateTime.parse(from).toInstant().toEpochMilli(),
                OffsetDateTime.parse(to).toInstant().toEpochMilli(),
                bucket,
                id,
                1000);
        return LongStream.of(edges)
                .mapToObj(at ->
                        Instant.ofEpochMilli(at).atZone(id).toOffsetDateTime().toString())
                .toList();
    }

    @Test
    void hoursRepeatAndLongerBucketsStretchWhenTheClockGoesBack() {
        assertThat(edges("2026-10-25T01:00+02:00", "2026-10-25T03:00+01:00", "1h", "Europe/Berlin"))
                .containsExactly(
                        "2026-10-25T01:00+02:00",
                        "2026-10-25T02:00+02:00",
                        "2026-10-25T02:00+01:00",
                        "2026-10-25T03:00+01:00");
        assertThat(edges("2026-10-25T00:00+02:00", "2026-10-25T12:00+01:00", "6h", "Europe/Berlin"))
                .containsExactly("2026-10-25T00:00+02:00", "2026-10-25T06:00+01:00", "2026-10-25T12:00+01:00");
    }

    @Test
    void aBucketWhoseStartTheClockSkipsBeginsAtTheJump() {
        assertThat(edges("2026-03-29T00:00+01:00", "2026-03-29T06:00+02:00", "2h", "Europe/Berlin"))
                .containsExactly(
                        "2026-03-29T00:00+01:00",
                        "2026-03-29T03:00+02:00",
                        "2026-03-29T04:00+02:00",
                        "2026-03-29T06:00+02:00");
        assertThat(edges("2026-03-07T12:00-05:00", "2026-03-08T12:00-04:00", "1d", "America/Havana"))
                .contains("2026-03-08T01:00-04:00");
    }

    @Test
    void weeksBeginOnMondayAndQuartersAndYearsInJanuary() {
        assertThat(edges("2026-12-24T00:00Z", "2027-01-01T00:00Z", "1w", "UTC"))
                .containsExactly("2026-12-24T00:00Z", "2026-12-28T00:00Z", "2027-01-01T00:00Z");
        assertThat(edges("2026-02-28T00:00+05:45", "2026-08-01T00:00+05:45", "3mo", "Asia/Kathmandu"))
                .containsExactly(
                        "2026-02-28T00:00+05:45",
                        "2026-04-01T00:00+05:45",
                        "2026-07-01T00:00+05:45",
                        "2026-08-01T00:00+05:45");
        assertThat(edges("1998-06-01T00:00Z", "1999-06-01T00:00Z", "1y", "UTC")).contains("1999-01-01T00:00Z");
    }

    @Property(tries = 300, seed = "18")
    void edgesRiseAndDoNotDependOnWhereTheRangeBegins(@ForAll Random random) {
        List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
        ZoneId zone = ZoneId.of(zones.get(random.nextInt(zones.size())));
        String bucket = List.of("15m", "1h", "2h", "7h", "1d", "1w", "1mo").get(random.nextInt(7));
        ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.parse("2010-01-01T00:00:00Z"));
        long around = change == null ? 1_700_000_000_000L : change.getInstant().toEpochMilli();
        long to = around + 3_000_000_000L;
        long later = around + random.nextLong(-10_000_000, 10_000_000);

        long[] whole = BucketEdges.of(around - 3_000_000_000L, to, bucket, zone, 100_000);

        assertThat(whole).isSorted().doesNotHaveDuplicates();
        assertThat(BucketEdges.of(later, to, bucket, zone, 100_000))
                .containsExactly(LongStream.concat(
                                LongStream.of(later), LongStream.of(whole).filter(at -> at > later))
                        .toArray());
    }
}
