package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.value.Sample;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one rule knows of one point. Every decision about raising and clearing is made here, with no I/O.
 *
 * @param watermark the measurement time of the newest sample that counted
 * @param arrivedAt when that sample entered the ingest stream, or when the watch began
 * @param breachSince when the present breach began, if one is under way
 * @param raisedAt when the active alarm was raised, if there is one
 * @param value the value of the newest sample that counted
 */
record Watch(
        long watermark,
        long arrivedAt,
        @Nullable Long breachSince,
        @Nullable Long raisedAt,
        @Nullable Object value) {

    private static final long NEVER = Long.MIN_VALUE;
    private static final int LONGEST_TEXT = 80;

    sealed interface Change {
        record Raised(long at, @Nullable Object value) implements Change {}

        record Cleared(long at) implements Change {}
    }

    static Watch begin(long now) {
        return new Watch(NEVER, now, null, null, null);
    }

    /** Whether a delay is running for a value that an edited threshold no longer counts as a breach. */
    boolean isOutdatedBy(Trigger trigger) {
        return breachSince != null && trigger.disowns(value);
    }

    Watch withoutBreach() {
        return new Watch(watermark, arrivedAt, null, raisedAt, value);
    }

    /** Takes a sample newer than the watermark. A value is taken to hold until the next one. */
    Watch observe(Trigger trigger, Sample sample, long arrival, Consumer<Change> changes) {
        Trigger.Verdict verdict = trigger.judge(sample);
        if (verdict == Trigger.Verdict.UNKNOWN) {
            return this;
        }
        boolean breach = verdict == Trigger.Verdict.BREACH;
        Long since = breach ? requireNonNullElse(breachSince, sample.at()) : null;
        Long raised = raisedAt;

        Long began = breach ? since : breachSince;
        if (raised == null && began != null) {
            long due = trigger.dueAt(began);
            if (due < sample.at() || (breach && due == sample.at())) {
                raised = due;
                changes.accept(new Change.Raised(due, due == sample.at() ? sample.value() : value));
            }
        }
        if (raised != null && verdict == Trigger.Verdict.NORMAL) {
            changes.accept(new Change.Cleared(Math.max(sample.at(), raised)));
            raised = null;
        }
        return new Watch(sample.at(), arrival, since, raised, kept(trigger, sample.value()));
    }

    /** A watch has room for a short text only. The threshold is held anyway. */
    private static @Nullable Object kept(Trigger trigger, @Nullable Object value) {
        if (!(value instanceof String text) || text.length() <= LONGEST_TEXT) {
            return value;
        }
        return text.equals(trigger.threshold()) ? trigger.threshold() : Problem.shorten(text);
    }

    /**
     * Raises what is due although no sample came. The point's clock is taken to have run on since its last sample
     * arrived, so neither a backlog nor a device whose clock is off brings an alarm forward.
     *
     * @param consumed the time up to which everything that entered the ingest stream has been seen
     */
    Watch pass(Trigger trigger, long consumed, Consumer<Change> changes) {
        long pointTime = watermark == NEVER ? arrivedAt : watermark;
        Long began = trigger.condition() == Condition.STALE ? Long.valueOf(pointTime) : breachSince;
        long now = pointTime + (consumed - arrivedAt);
        if (raisedAt != null || began == null || now < began + trigger.delay()) {
            return this;
        }
        long due = trigger.dueAt(began);
        if (now < due) {
            return this;
        }
        changes.accept(new Change.Raised(due, value));
        return new Watch(watermark, arrivedAt, breachSince, due, value);
    }
}
