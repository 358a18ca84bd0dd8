package dev.sluice.iot.edge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.WallTimes;
import dev.sluice.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EdgeClockTest {
    private static final long HOUR = 3_600_000;
    private static final long SHORTEST_POLL_INTERVAL = 10;

    @TempDir
    Path folder;

    private long now = 1_790_000_000_000L;
    private long bootedAt;
    private long wallError;

    private EdgeClock powerOn(long error) {
        bootedAt = now;
        wallError = error;
        return restart();
    }

    private EdgeClock restart() {
        return new EdgeClock(
                new EdgeClock.Machine("boot " + bootedAt, () -> now + wallError, () -> now - bootedAt),
                folder.resolve("clock"));
    }

    private void meet(EdgeClock clock) {
        clock.measure(clock.steadyNow(), now, clock.steadyNow());
    }

    private void beat(EdgeClock clock, long outward, long back) {
        long sent = clock.steadyNow();
        now += outward + back;
        clock.measure(sent, now - back, clock.steadyNow());
    }

    private long aheadBy(EdgeClock clock) {
        return clock.timeOf(now + wallError).orElseThrow() - now;
    }

    private record Taken(long boot, long steady, long truly) {
        long errorBy(EdgeClock clock) {
            return steady + clock.find(boot).orElseThrow().shift() - truly;
        }
    }

    private Taken read(EdgeClock clock) {
        return new Taken(clock.current().number(), clock.steadyOf(now + wallError), now);
    }

    @Property(tries = 50, seed = "19")
    void valuesOfOneBootAreDatedRightThroughJumpsAndRestarts(@ForAll Random random) {
        folder = Scratch.folder();
        EdgeClock clock = powerOn(-now);
        var taken = new ArrayList<Taken>();
        for (int step = 0; step < 12; step++) {
            now += random.nextLong(1, HOUR);
            wallError = random.nextInt(3) == 0 ? 1000 * random.nextLong(-1_000_000, 1_000_000) : wallError;
            clock = random.nextInt(4) == 0 ? restart() : clock;
            taken.add(read(clock));
        }

        meet(clock);

        for (Taken one : taken) {
            assertThat(one.errorBy(clock)).isZero();
        }
        assertThat(clock.wallOffset()).isEqualTo(wallError);
    }

    @Property(tries = 50, seed = "23")
    void readingsKeepTheirOrderThroughASlowFirstHeartbeatAndDrift(@ForAll Random random) {
        folder = Scratch.folder();
        EdgeClock clock = powerOn(random.nextBoolean() ? random.nextLong(-900, 900) : HOUR);
        beat(clock, random.nextLong(5000), random.nextLong(100));
        long drift = random.nextLong(-2, 3);
        for (int beats = 0; beats < 400; beats++) {
            now += 1000;
            bootedAt -= drift;
            wallError += drift;
            long ahead = aheadBy(clock);

            beat(clock, random.nextLong(50), random.nextLong(50));

            assertThat(ahead - aheadBy(clock)).isLessThan(SHORTEST_POLL_INTERVAL);
        }
        assertThat(Math.abs(aheadBy(clock))).isLessThan(WallTimes.TOLERANCE + 100);
    }

    @Test
    void aCentreWhoseClockIsSetBackIsFollowedAtOnce() {
        EdgeClock clock = powerOn(0);
        meet(clock);

        clock.measure(clock.steadyNow(), now - HOUR, clock.steadyNow());

        assertThat(clock.timeOf(now)).hasValue(now - HOUR);
    }

    @Test
    void aReadingFromJustBeforeAJumpKeepsItsTime() {
        EdgeClock clock = powerOn(-HOUR);
        meet(clock);
        long wall = now + wallError;

        now += 300;
        wallError = 0;

        assertThat(clock.timeOf(wall)).hasValue(now - 300);
        assertThat(clock.timeOf(now)).hasValue(now);
    }

    @Test
    void aClockThatIsRightIsLeftAloneHoweverSlowTheUplink() {
        EdgeClock clock = powerOn(0);
        long sent = clock.steadyNow();
        now += 3000;

        clock.measure(sent, now - 100, clock.steadyNow());

        assertThat(clock.timeOf(now)).hasValue(now);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBootThatNeverMetTheCentreIsBelievedOnlyIfItsClockHasABattery(boolean battery) {
        meet(powerOn(0));
        now += HOUR;
        EdgeClock unmet = powerOn(battery ? 0 : -now);
        now += HOUR;
        Taken taken = read(unmet);
        now += HOUR;
        EdgeClock last = powerOn(battery ? 0 : -now);

        meet(last);

        assertThat(last.find(taken.boot()).orElseThrow().estimated()).isEqualTo(!battery);
        assertThat(taken.errorBy(last)).isBetween(0L, battery ? 0 : HOUR - 1);
    }
}
