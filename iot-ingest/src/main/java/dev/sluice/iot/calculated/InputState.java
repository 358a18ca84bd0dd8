package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.wire.Durations;
import dev.sluice.iot.expression.NoResult;
import dev.sluice.iot.expression.Operands;
import dev.sluice.iot.expression.Reference;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** What a calculation remembers of one input. It follows from the input's samples alone, so history gives the same as live values. */
final class InputState {

    private static final int SILENT_AFTER_STEPS = 5;
    private static final long SILENCE_IF_STEP_IS_UNKNOWN = Duration.ofHours(1).toMillis();
    private static final BigDecimal HOUR =
            BigDecimal.valueOf(Duration.ofHours(1).toMillis());

    /** A rate keeps one sample from each such part of its window. */
    private static final int SLOTS = 60;

    private final Binding.Input input;
    private final PointProfiles.Profile profile;
    private final boolean watchesChanges;

    /** By window. The first of each lies at or before the window's start, once there is such a sample. */
    private final Map<Long, NavigableMap<Long, BigDecimal>> windows;

    /** The last three, or 0 where there has been none yet. */
    private final long[] steps = new long[3];

    private @Nullable Sample last;
    private @Nullable Object operand;
    private @Nullable Object lastUsable;
    private long silentFrom = Long.MAX_VALUE;
    private long changedAt;
    private boolean sawChange;
    private boolean sawBreak;

    /** {@code uses} are the references that read it. */
    InputState(Binding.Input input, PointProfiles.Profile profile, List<Reference> uses) {
        this.input = input;
        this.profile = profile;
        this.watchesChanges = uses.stream().anyMatch(use -> use.kind() == Reference.Kind.UNCHANGED_FOR);
        this.windows = Map.copyOf(uses.stream()
                .filter(use -> use.window() > 0)
                .collect(Collectors.toMap(Reference::window, use -> new TreeMap<Long, BigDecimal>(), (a, b) -> a)));
    }

    /** False, and no change, unless it is the newest sample. */
    boolean take(Sample sample) {
        if (sample.at() <= lastAt()) {
            return false;
        }
        Object next = sample.quality() == Quality.BAD || sample.value() == null ? null : Operands.of(sample.value());
        boolean broken = operand == null || next == null || sample.at() >= silentFrom;
        if (watchesChanges && next != null) {
            noteChange(next, sample.at());
        }
        if (!windows.isEmpty()) {
            remember(sample.at(), next, broken);
        }
        if (last != null) {
            System.arraycopy(steps, 0, steps, 1, 2);
            steps[0] = sample.at() - last.at();
        }
        last = sample;
        operand = next;
        silentFrom = profile.calculated() ? Long.MAX_VALUE : sample.at() + longestQuiet() + 1;
        return true;
    }

    /** A failed read is no change, or a stuck sensor on a poor bus would never be noticed. */
    private void noteChange(Object next, long at) {
        if (lastUsable == null || differs(lastUsable, next)) {
            changedAt = at;
            sawChange = lastUsable != null;
        }
        lastUsable = next;
    }

    /** The time from its last sample to {@code at}, or its usual step if that is shorter. */
    long stepTo(long at) {
        return steps[0] == 0 ? at - lastAt() : Math.min(at - lastAt(), usualStep());
    }

    long lastAt() {
        return last == null ? Long.MIN_VALUE : last.at();
    }

    /** When it counts as silent, unless another sample comes. A calculated input says so by itself. */
    long silentFrom() {
        return silentFrom;
    }

    /** Whether a poll that has been seen would have held its next value. */
    boolean isPolledWith(InputState other) {
        return profile.polled() && other.profile.polled() && isOnDeviceOf(other);
    }

    boolean isOnDeviceOf(InputState other) {
        return input.point().device().equals(other.input.point().device());
    }

    /** Whether samples before the first that it has seen would change nothing. */
    boolean knowsEnough() {
        return (profile.polled() ? last != null : steps[2] > 0)
                && (sawChange || !watchesChanges)
                && (sawBreak
                        || windows.keySet().stream()
                                .allMatch(window -> startOf(window, lastAt() - window / SLOTS) != null));
    }

    /** Why its value is in doubt, if it is. */
    @Nullable
    String doubt() {
        return last != null && last.quality() == Quality.UNCERTAIN ? input.name() + " is uncertain" : null;
    }

    /** What a reference to it gives at a time from its last sample on. */
    Object operand(Reference reference, long at) {
        if (last != null && last.quality() == Quality.BAD) {
            throw noResult("is bad" + (last.reason() == null ? "" : ": " + StringUtils.truncate(last.reason(), 200)));
        }
        if (operand == null) {
            throw noResult("has no value");
        }
        if (at >= silentFrom) {
            throw noResult("has gone silent");
        }
        if (operand instanceof String && (reference.isPattern() || reference.window() > 0)) {
            throw noResult("holds text");
        }
        return switch (reference.kind()) {
            case RATE -> rate(Operands.number(operand), reference.window(), at);
            case UNCHANGED_FOR -> BigDecimal.valueOf(at - changedAt, 3);
            default -> operand;
        };
    }

    /** Over the time between the two samples, which is longer than the window where samples are far apart. */
    private BigDecimal rate(BigDecimal now, long window, long at) {
        Map.Entry<Long, BigDecimal> start = startOf(window, at);
        if (start == null) {
            throw noResult("has no unbroken " + Durations.format(Duration.ofMillis(window)) + " of values yet");
        }
        return now.subtract(start.getValue(), Operands.DIGITS)
                .multiply(HOUR)
                .divide(BigDecimal.valueOf(lastAt() - start.getKey()), Operands.DIGITS);
    }

    private Map.@Nullable Entry<Long, BigDecimal> startOf(long window, long at) {
        return requireNonNull(windows.get(window)).floorEntry(Math.min(at, lastAt()) - window);
    }

    /** No rate is taken across a break, or across the fall of a counter. */
    private void remember(long at, @Nullable Object next, boolean broken) {
        boolean usable = next != null && !(next instanceof String);
        boolean fell = profile.traits().counter() != null
                && next instanceof BigDecimal after
                && operand instanceof BigDecimal before
                && after.compareTo(before) < 0;
        windows.forEach((window, kept) -> {
            if (broken || fell || !usable) {
                kept.clear();
                sawBreak = last != null;
            }
            long slot = Math.max(1, window / SLOTS);
            if (usable && (kept.isEmpty() || kept.lastKey() / slot != at / slot)) {
                kept.put(at, Operands.number(requireNonNull(next)));
            }
            Long start = kept.floorKey(at - window);
            if (start != null) {
                kept.headMap(start).clear();
            }
        });
    }

    private long longestQuiet() {
        if (profile.polled()) {
            return profile.quietMillis();
        }
        return Math.max(
                profile.quietMillis(), steps[0] == 0 ? SILENCE_IF_STEP_IS_UNKNOWN : SILENT_AFTER_STEPS * usualStep());
    }

    /** The middle one, so that neither an outage nor a burst counts. */
    private long usualStep() {
        return steps[1] == 0
                ? steps[0]
                : Math.max(Math.min(steps[0], steps[1]), Math.min(Math.max(steps[0], steps[1]), steps[2]));
    }

    private static boolean differs(Object a, Object b) {
        return (a instanceof BigDecimal one && b instanceof BigDecimal other)
                ? one.compareTo(other) != 0
                : !a.equals(b);
    }

    private NoResult noResult(String why) {
        return new NoResult(input.name() + " " + why);
    }
}
