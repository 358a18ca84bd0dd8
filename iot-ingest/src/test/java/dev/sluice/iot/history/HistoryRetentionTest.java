package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.Samples;
import dev.sluice.testing.Servers;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class HistoryRetentionTest {

    private final JdbcClient jdbc = Servers.shared().jdbc();

    @Test
    void onlyPartitionsThatEndBeforeTheFirstKeptDayAreDropped() {
        var daily = new Partitions(jdbc, Duration.ofDays(30));
        var weekly = new Partitions(jdbc, Duration.ofDays(400));
        store(daily, 1, 2);
        // A week that has begun by days goes on so, and one that has a partition keeps it.
        store(weekly, 3, 7, 13, 14);
        store(daily, 8);

        assertThat(drops(daily, 3)).isEqualTo(2);
        assertThat(drops(daily, 13)).isEqualTo(1);
        assertThat(days()).containsExactly(7L, 8L, 13L, 14L);
        assertThat(drops(weekly, 14)).isEqualTo(1);
        assertThat(days()).containsExactly(14L);
    }

    private void store(Partitions partitions, int... days) {
        for (int number : days) {
            var day = new Day(number);
            new BlockStore(jdbc, day, partitions.ensure(day), new DamagedHistory(jdbc, new SimpleMeterRegistry()))
                    .add(Map.of(-1L, SampleColumns.of(List.of(Samples.good(day.end() - 1, 1L)))));
        }
    }

    private static long drops(Partitions partitions, int firstKept) {
        return Stream.generate(() -> partitions.dropOneBefore(new Day(firstKept)))
                .takeWhile(dropped -> dropped)
                .count();
    }

    private List<Long> days() {
        return jdbc.sql("SELECT first_at / 86400000 FROM history_blocks WHERE point_id = -1 ORDER BY 1")
                .query(Long.class)
                .list();
    }
}
