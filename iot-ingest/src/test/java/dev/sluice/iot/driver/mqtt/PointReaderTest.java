package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.clock.Freezes;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Fixtures;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.pipeline.push.PushClock;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueSettings;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.integration.channel.DirectChannel;

class PointReaderTest {

    private static final long NOW = Instant.parse("2030-01-31T09:00:00Z").toEpochMilli();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                                         | 21.5                                          | 21.5                 | 0
                                                         | 18446744073709551615                          | 18446744073709551615 | 0
                                                         | TRUE                                          | true                 | 0
                                                         | 0042                                          | 0042                 | 0
            scale=2                                         | 0042                                          | 84                    | 0
            pointer=/v type=number                       | {"v": 007.5, "a": -nan, "b": [inf]}           | 7.5                  | 0
            pointer=/v                                   | {"t":nan,"v":": nan, "}                       | : nan,               | 0
            pointer=/v type=text                         | {"v": "3e2"}                                  | 3e2                  | 0
            type=boolean                                 | OFF                                           | false                | 0
            pointer=/v timePointer=/t timeZone=Asia/Tokyo| {"v": 1, "t": "2030-01-31T17:59:00"}          | 1                    | 60000
            pointer=/a/1 scale=0.1                       | {"a": [1, "215"]}                             | 21.5                 | 0
            pointer=/v timePointer=/t                    | {"v": 1, "t": "2030-01-31 09:59:00+0100"}     | 1                    | 60000
            pointer=/v timePointer=/t timeFormat=epoch-s | {"v": 1, "t": 1896080398.5}                   | 1                    | 1500
            pointer=/v timePointer=/t timeFormat=epoch-ms| {"v": 1, "t": 1896080399000}                  | 1                    | 1000
            """)
    void reads(String columns, String payload, String value, long age) {
        Reading reading = read(columns, payload, false);

        assertThat(reading.value()).hasToString(value);
        assertThat(reading.at()).isEqualTo(NOW - age);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                                         | nan                                   | not a number
                                                         | 1e999                                 | infinite
                                                         | {"v": 1}                              | give the point a pointer
            scale=2                                      | 21,5                                  | not a number
            pointer=/v                                   | {"v": 1                               | not JSON
            pointer=/v                                   | {"v": 1} 2                            | not JSON
            pointer=/v                                   | {"v": null}                           | no single value
            pointer=/v whenMissing=bad                   | {"w": 1}                              | no single value
            pointer=/v                                   | {"v": nan}                            | not a number
            pointer=/v timePointer=/t                    | {"v": 1, "t": "2030-01-31T09:00:00"}  | with an offset
            pointer=/v timePointer=/t timeFormat=epoch-s | {"v": 1, "t": 1896080399000}          | in the future
            """)
    void whatCannotBeReadIsBad(String columns, String payload, String reason) {
        Reading reading = read(columns, payload, false);

        assertThat(reading.quality()).isEqualTo(Quality.BAD);
        assertThat(reading.reason()).contains(reason);
    }

    @Test
    void aMessageAboutOtherThingsIsNoReading() {
        assertThat(read("pointer=/v timePointer=/t", "{\"uptime\": 5}", false)).isNull();
    }

    @Test
    void aRetainedMessageWithATimeCountsAtThatTime() {
        assertThat(read("pointer=/v timePointer=/t", "{\"v\": 1}", true)).isNull();
        assertThat(read("pointer=/v timePointer=/t timeFormat=epoch-ms", "{\"v\": 1, \"t\": 1896080399000}", true)
                        .at())
                .isEqualTo(NOW - 1000);
    }

    private static Reading read(String columns, String payload, boolean retained) {
        ValueSettings limits = new Binder().bindOrCreate("values", ValueSettings.class);
        Point point = Fixtures.point(
                new MqttDriver(
                        new DirectChannel(),
                        new KeyPrefix("test"),
                        limits,
                        OptionalLong::of,
                        new Freezes(),
                        new DefaultListableBeanFactory().getBeanProvider(DeviceSource.class)),
                "topic=t " + requireNonNullElse(columns, ""));
        var message = new BrokerMessage("t", ByteBuffer.wrap(payload.getBytes(UTF_8)), retained, true, NOW, () -> {});
        PointReader.Timed timed = new PointReader(
                        point, limits, new PushClock(System::currentTimeMillis), OptionalLong::of)
                .read(message, new Payload(message.payload()));
        return timed == null ? null : timed.reading();
    }
}
