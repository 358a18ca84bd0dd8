package dev.sluice.opcua;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerClockTest {

    private static final long NOW = 1_800_000_000_000L;
    private static final long DAY = 86_400_000;

    private static DataValue stamped(long source, long server) {
        return new DataValue(
                new Variant(1),
                StatusCode.GOOD,
                new DateTime(Instant.ofEpochMilli(source)),
                new DateTime(Instant.ofEpochMilli(server)));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -3000 * DAY, 3_600_000})
    void aSourceTimeIsPutOnOurClock(long error) {
        var clock = new ServerClock();
        clock.measure(NOW + error, NOW - 5, NOW + 5);

        assertThat(clock.timeOf(stamped(NOW + error - 700, NOW + error - 100), NOW - 5000, NOW))
                .isEqualTo(NOW - 700);
    }

    @ParameterizedTest
    @ValueSource(longs = {-DAY, DAY})
    void aWrongSourceTimeBehindARightServerGivesWayToTheServers(long error) {
        assertThat(new ServerClock().timeOf(stamped(NOW + error, NOW - 100), 0, NOW))
                .isEqualTo(NOW - 100);
    }

    @Property(seed = "37")
    void noTimeHidesAValueOrLiesFarAhead(
            @ForAll @LongRange(min = -DAY, max = DAY) long source,
            @ForAll @LongRange(min = -DAY, max = DAY) long server,
            @ForAll @LongRange(min = -DAY, max = 0) long last) {
        assertThat(new ServerClock().timeOf(stamped(NOW + source, NOW + server), NOW + last, NOW))
                .isBetween(NOW + last + 1, NOW + 1000);
    }
}
