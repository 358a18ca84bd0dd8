package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.testing.Servers;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class HistoryRetentionTest {

    @Test
    void onlyWholeDaysBeforeTheFirstKeptAreDropped() {
        JdbcClient jdbc = Servers.shared().jdbc();
        var partitions = new Partitions(jdbc);
        for (int number = 1; number <= 3; number++) {
            var day = new Day(number);
            partitions.ensure(day);
            partitions.ensure(day);
            new BlockStore(jdbc, day, new DamagedHistory(jdbc, new SimpleMeterRegistry()))
                    .add(Map.of(-1L, List.of(new Sample(day.end() - 1, 1L, Quality.GOOD, null))));
        }

        assertThat(Stream.generate(() -> partitions.dropOneBefore(new Day(3)))
                        .limit(3)
                        .toList())
                .containsExactly(true, true, false);

        assertThat(jdbc.sql("SELECT first_at FROM history_blocks WHERE point_id = -1")
                        .query(Long.class)
                        .list())
                .containsExactly(new Day(3).end() - 1);
    }
}
