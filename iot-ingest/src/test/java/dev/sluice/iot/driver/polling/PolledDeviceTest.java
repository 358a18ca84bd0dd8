package dev.sluice.iot.driver.polling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.clock.Freezes;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Fixtures;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.driver.modbus.ModbusDriver;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class PolledDeviceTest {

    private final ModbusDriver driver = new ModbusDriver();
    private final Point point = Fixtures.point(driver, "table=holding address=0 type=int16");
    private final Assignment assignment = new Assignment(
            Fixtures.device(driver, Map.of("protocol", "modbus-tcp", "host", "127.0.0.1"), Duration.ofSeconds(1)),
            List.of(point));
    private final PollMeters meters = PollMeters.in(new SimpleMeterRegistry());
    private final List<Long> times = new ArrayList<>();

    @Test
    void pollsThatFollowEachOtherAtOnceHaveTimesOfTheirOwn() {
        PolledDevice device = answeringAtOnce();

        for (int poll = 0; poll < 100; poll++) {
            device.poll(false, meters);
        }

        assertThat(times).hasSize(100).doesNotHaveDuplicates();
    }

    @Test
    void aChangedDeviceDoesNotRepeatTheTimeOfItsLastPoll() {
        for (int change = 0; change < 100; change++) {
            answeringAtOnce().poll(false, meters);
        }

        assertThat(times).hasSize(100).doesNotHaveDuplicates();
    }

    private PolledDevice answeringAtOnce() {
        Session session = new Session() {
            @Override
            public void poll(Consumer<Reading> readings) {
                readings.accept(read(point));
            }

            @Override
            public Reading read(Point wanted) {
                return new Reading(wanted.id(), wanted.name(), 1L, System.currentTimeMillis(), Quality.GOOD, null);
            }
        };
        return new PolledDevice(
                assignment,
                (device, points, unsolicited) -> session,
                batch -> times.add(batch.readings().get(0).at()),
                new Freezes(),
                () -> {});
    }
}
