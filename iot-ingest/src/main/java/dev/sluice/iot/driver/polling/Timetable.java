package dev.sluice.iot.driver.polling;

import dev.sluice.iot.device.Device;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** When a device is polled next. Times are monotonic nanoseconds. */
record Timetable(long interval, long timeout, long phase) {

    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_PAUSE_ALONE = TimeUnit.SECONDS.toNanos(5);
    private static final long LONGEST_PAUSE_SHARED = TimeUnit.SECONDS.toNanos(30);

    /** A little over the live channel's period, so that a slot's values don't wait for it. */
    private static final long SLOT = TimeUnit.MILLISECONDS.toNanos(125);

    /**
     * Devices are spread over slots, so that 500 of them are not all asked in the same instant. Those of one slot then
     * share a stream entry, whose journey costs far more than its values do.
     */
    static Timetable of(Device device, Duration pollInterval) {
        long interval = pollInterval.toNanos();
        return new Timetable(
                interval,
                device.definition().timeout().toNanos(),
                Math.floorMod(device.id().value() * 0x9E3779B97F4A7C15L, interval) / SLOT * SLOT);
    }

    /** The next tick of a fixed grid: polls do not drift, and missed ones are not made up in a burst. */
    long nextTick(long now) {
        return now + interval - Math.floorMod(now - phase, interval);
    }

    /** How many polls were late or missed, when one that was due at {@code due} starts at {@code now}. */
    long lateness(long due, long now) {
        return (now - due + interval / 2) / interval;
    }

    /**
     * The pause after failures in a row. While a failing device holds a shared link the others wait, so there it
     * starts at four times what the attempt cost.
     */
    long pause(int failures, long attemptTook, boolean sharesLink) {
        long share = sharesLink ? 4 * Math.min(attemptTook, 2 * timeout) : 0;
        long longest = share > LONGEST_PAUSE_ALONE / 10 ? Math.max(share, LONGEST_PAUSE_SHARED) : LONGEST_PAUSE_ALONE;
        return Math.min(longest, Math.max(share, SHORTEST_PAUSE) << Math.min(failures - 1, 8));
    }
}
