package dev.sluice.bulk.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.wire.CronTimes;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronTimesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "30 2 * * *|2026-03-28T12:00:00Z|2026-03-29T01:00:00Z 2026-03-30T00:30:00Z",
                "30 2 * * *|2026-10-24T12:00:00Z|2026-10-25T00:30:00Z 2026-10-26T01:30:00Z",
                "0,30 2,3 * * *|2026-03-29T00:00:00Z|2026-03-29T01:00:00Z 2026-03-29T01:30:00Z 2026-03-30T00:00:00Z",
                "*/30 * * * *|2026-10-25T00:10:00Z|2026-10-25T00:30:00Z 2026-10-25T01:00:00Z 2026-10-25T01:30:00Z 2026-10-25T02:00:00Z",
                "15 * * * *|2026-10-25T00:00:00Z|2026-10-25T00:15:00Z 2026-10-25T01:15:00Z 2026-10-25T02:15:00Z",
                "15 * * * *|2026-03-29T00:00:00Z|2026-03-29T00:15:00Z 2026-03-29T01:15:00Z 2026-03-29T02:15:00Z",
                "0 */12 1 1 *|2026-02-01T00:00:00Z|2026-12-31T23:00:00Z 2027-01-01T11:00:00Z 2027-12-31T23:00:00Z",
                "0 12 13 * FRI|2026-01-08T00:00:00Z|2026-01-09T11:00:00Z 2026-01-13T11:00:00Z 2026-01-16T11:00:00Z",
                "0 12 * * */3|2026-01-01T00:00:00Z|2026-01-03T11:00:00Z 2026-01-04T11:00:00Z 2026-01-07T11:00:00Z",
                "0 12 * * 0|2026-01-01T00:00:00Z|2026-01-04T11:00:00Z"
            })
    void timesInBerlinAreThoseOfCronAcrossAClockChange(String cron, Instant start, String expected) {
        CronTimes times = CronTimes.parse(cron, "Europe/Berlin");
        List<Instant> wanted =
                Stream.of(expected.split(" ")).map(Instant::parse).toList();

        assertThat(times.from(times.after(start).orElseThrow(), wanted.size())).isEqualTo(wanted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago"})
    void everyFiveMinutesHasNoGapAndNoRepeatInAYear(String zone) {
        Instant start = Instant.parse("2026-01-01T00:00:00Z");
        int count = 365 * 288;
        assertThat(CronTimes.parse("*/5 * * * *", zone).from(start, count))
                .isEqualTo(Stream.iterate(start, time -> time.plusSeconds(300))
                        .limit(count)
                        .toList());
    }

    @Property(tries = 60, seed = "5")
    void aDailyTimeComesOnEachDayOfAYear(
            @ForAll @IntRange(max = 3) int hour,
            @ForAll @IntRange(max = 59) int minute,
            @ForAll @IntRange(max = 3) int place) {
        String zone = List.of("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago")
                .get(place);
        CronTimes times = CronTimes.parse(minute + " " + hour + " * * *", zone);
        List<LocalDate> days =
                times.from(times.after(Instant.parse("2026-01-01T00:00:00Z")).orElseThrow(), 365).stream()
                        .map(time -> LocalDate.ofInstant(time, times.zone()))
                        .toList();

        assertThat(days)
                .isEqualTo(days.get(0).datesUntil(days.get(0).plusDays(365)).toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0 0 22 * * *|UTC|not five fields",
                "60 * * * *|UTC|can't be read",
                "0 0 30 2 *|UTC|never comes",
                "* * * * *|Berlin|not a time zone"
            })
    void whatCannotRunIsRefused(String cron, String zone, String cause) {
        assertThatThrownBy(() -> CronTimes.parse(cron, zone)).hasMessageContaining(cause);
    }
}
