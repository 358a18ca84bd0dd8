package dev.sluice.iot.alarm;

import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the alarms in samples that came after newer ones, as when a poller replays its spool. */
final class LateBreaches {

    /** Late breaches closer together than this, with no other late sample between, are one alarm. */
    private static final long SAME_ALARM_WITHIN = Duration.ofMinutes(1).toMillis();

    /** A stretch of measurement time, both ends included. */
    record Span(long from, long to) {
        boolean contains(long at) {
            return from <= at && at <= to;
        }
    }

    record Found(Span span, @Nullable Object value) {}

    private LateBreaches() {}

    /**
     * @param late in time order
     * @param recorded from the raising to the clearing of each alarm already known
     */
    static List<Found> find(Trigger trigger, List<Sample> late, List<Span> recorded) {
        var found = new ArrayList<Found>();
        var run = new ArrayList<Sample>();
        for (Sample sample : late) {
            Trigger.Verdict verdict = trigger.judge(sample);
            if (verdict == Trigger.Verdict.UNKNOWN) {
                continue;
            }
            boolean unrecorded = verdict == Trigger.Verdict.BREACH && !isRecorded(trigger, sample, recorded);
            if (!run.isEmpty() && !(unrecorded && continues(trigger, run, sample))) {
                close(trigger, run, found);
            }
            if (unrecorded) {
                run.add(sample);
            }
        }
        if (!run.isEmpty()) {
            close(trigger, run, found);
        }
        return found;
    }

    private static boolean isRecorded(Trigger trigger, Sample sample, List<Span> recorded) {
        return recorded.stream()
                .anyMatch(span -> new Span(span.from() - trigger.delay(), span.to()).contains(sample.at()));
    }

    /** Samples that came on time may lie between late ones, so two lone spikes must not pass for a long breach. */
    private static boolean continues(Trigger trigger, List<Sample> run, Sample next) {
        long gap = next.at() - run.get(run.size() - 1).at();
        return gap <= SAME_ALARM_WITHIN && (trigger.delay() == 0 || gap < trigger.delay());
    }

    private static void close(Trigger trigger, List<Sample> run, List<Found> found) {
        long due = run.get(0).at() + trigger.delay();
        long end = run.get(run.size() - 1).at();
        run.stream()
                .filter(sample -> sample.at() >= due)
                .findFirst()
                .ifPresent(sample -> found.add(new Found(new Span(due, end), sample.value())));
        run.clear();
    }
}
