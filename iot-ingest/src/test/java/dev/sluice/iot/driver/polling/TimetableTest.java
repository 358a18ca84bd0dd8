package dev.sluice.iot.driver.polling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TimetableTest {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final Timetable timetable = new Timetable(SECOND, SECOND, 123);

    @Property(seed = "1")
    void theNextTickIsOnTheGridAndWithinOneInterval(@ForAll int millis) {
        long now = millis * 1_000_000L;

        assertThat(timetable.nextTick(now) - now).isBetween(1L, SECOND);
        assertThat(Math.floorMod(timetable.nextTick(now), SECOND)).isEqualTo(123);
    }

    @Property(seed = "1")
    void aSilentUnitTakesAtMostAFifthOfASharedLink(
            @ForAll @IntRange(min = 1) int failures, @ForAll @IntRange(min = 1, max = 2000) int millis) {
        long took = millis * 1_000_000L;

        assertThat(timetable.pause(failures, took, true)).isBetween(4 * took, 30 * SECOND);
    }

    @Test
    void aDeviceThatHoldsNobodyUpIsTriedEveryFiveSeconds() {
        assertThat(timetable.pause(1000, SECOND, false)).isEqualTo(5 * SECOND);
    }

    @Test
    void missedPollsCountAsLate() {
        assertThat(timetable.lateness(0, SECOND / 3)).isZero();
        assertThat(timetable.lateness(0, 3 * SECOND)).isEqualTo(3);
    }
}
