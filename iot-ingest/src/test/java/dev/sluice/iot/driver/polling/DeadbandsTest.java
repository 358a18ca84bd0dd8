package dev.sluice.iot.driver.polling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Fixtures;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.modbus.ModbusDriver;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadbandsTest {

    private final Point point = Fixtures.point(new ModbusDriver(), "table=holding address=0 type=int16 deadband=0.3");
    private final Deadbands deadbands = new Deadbands(List.of(point), Duration.ofSeconds(10));

    @Test
    void aSlowDriftIsReportedOnceItAddsUp() {
        assertThat(passing(good(0, 20.0), good(1, 20.1), good(2, 20.2), good(3, 20.3), good(4, 20.1)))
                .containsExactly(0L, 3L);
    }

    @Test
    void anUnchangedValueIsRepeatedAtEachHeartbeat() {
        assertThat(passing(good(0, 20.0), good(9_999, 20.0), good(10_000, 20.0), good(10_001, 20.0)))
                .containsExactly(0L, 10_000L);
    }

    @Test
    void aChangeOfQualityIsAlwaysNews() {
        assertThat(passing(
                        good(0, 20.0), Readings.bad(point, 1, "gone"), Readings.bad(point, 2, "gone"), good(3, 20.0)))
                .containsExactly(0L, 1L, 3L);
    }

    @Test
    void aReadingThatWasOvertakenDoesNotHideTheNextChange() {
        assertThat(passing(good(2, 25.0), good(1, 20.0), good(3, 20.0))).containsExactly(2L, 1L, 3L);
    }

    private List<Long> passing(Reading... readings) {
        return deadbands.filter(List.of(readings)).stream().map(Reading::at).toList();
    }

    private Reading good(long at, double value) {
        return new Reading(point.id(), point.name(), value, at, Quality.GOOD, null);
    }
}
