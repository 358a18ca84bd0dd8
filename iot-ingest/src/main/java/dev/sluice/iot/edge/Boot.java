package dev.sluice.iot.edge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One stretch from power-on to power-off. Its steady time is the wall clock as first read, plus the time since, and so
 * never jumps.
 *
 * @param id the kernel's name for it
 * @param zero its steady time at power-on
 * @param until a steady time that none of its values is after
 * @param shift what makes its steady time the centre's, for the values from before that was measured; null until then
 * @param offset the same as last measured
 * @param estimated whether it ended unmeasured, so that {@code shift} is a guess
 */
record Boot(
        long number,
        String id,
        long zero,
        long until,
        @Nullable Long shift,
        @Nullable Long offset,
        boolean estimated) {
    /** A clock that is off by the same before and after has a battery. */
    private static final long SAME_CLOCK = Duration.ofSeconds(5).toMillis();

    Boot lasting(long steady) {
        return new Boot(number, id, zero, Math.max(until, steady), shift, offset, estimated);
    }

    Boot measured(long now) {
        return new Boot(number, id, zero, until, requireNonNullElse(shift, now), now, estimated);
    }

    /** Gives a shift to each boot that lacks one. The last is measured. */
    static List<Boot> dated(List<Boot> boots) {
        var dated = new ArrayList<>(boots);
        for (int i = dated.size() - 2; i >= 0; i--) {
            if (dated.get(i).shift() == null) {
                long earlier = dated.subList(0, i).stream()
                        .map(Boot::offset)
                        .filter(Objects::nonNull)
                        .reduce((older, newer) -> newer)
                        .orElse(0L);
                dated.set(i, dated.get(i).before(dated.get(i + 1), earlier));
            }
        }
        return dated;
    }

    /** Where the clock can't be believed, nothing says how long the power was off, so it is taken to have come straight back. */
    private Boot before(Boot next, long earlierOffset) {
        long later = requireNonNull(next.shift());
        long latest = next.zero() + later - until - 1;
        boolean keptTime = !next.estimated()
                && Math.abs(later - earlierOffset) <= SAME_CLOCK
                && later <= latest + 2 * EdgeClock.SAVE_EVERY;
        return new Boot(number, id, zero, until, keptTime ? later : latest, null, !keptTime);
    }
}
