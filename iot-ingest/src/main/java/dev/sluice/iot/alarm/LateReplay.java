package dev.sluice.iot.alarm;

import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.value.Sample;
import java.util.ArrayList;
import java.util.List;

/** Judges a point's history again in time order, from the last normal value before some late ones to the first after them. */
final class LateReplay implements PointHistory.SampleReader {

    private final Trigger trigger;
    private final LateSpans.LateSpan span;
    private final long watermark;
    private final List<Episode> episodes = new ArrayList<>();
    private Watch watch = Watch.begin(0);
    private long start = Long.MIN_VALUE;
    private long end = Long.MAX_VALUE;

    /** It reads no history beyond {@code watermark}. */
    LateReplay(Trigger trigger, LateSpans.LateSpan span, long watermark) {
        this.trigger = trigger;
        this.span = span;
        this.watermark = watermark;
    }

    @Override
    public double preparedness() {
        return start == Long.MIN_VALUE ? 0 : 1;
    }

    @Override
    public boolean test(Sample sample) {
        return sample.at() <= watermark && follow(sample);
    }

    /** Takes the next sample, and returns whether later ones still matter. */
    boolean follow(Sample sample) {
        if (!isOpen()) {
            return false;
        }
        watch = watch.observe(trigger, sample, 0, this::note);
        if (trigger.judge(sample) == Trigger.Verdict.NORMAL) {
            if (sample.at() < span.from()) {
                start = sample.at();
                episodes.clear();
            } else if (sample.at() > span.to()) {
                end = sample.at();
            }
        }
        return isOpen();
    }

    /** For an open replay: the watch that takes the place of the live one, once time has had its effect. */
    Watch caughtUp(Watch live, long consumed) {
        watch = new Watch(live.watermark(), live.arrivedAt(), watch.breachSince(), watch.raisedAt(), live.value())
                .pass(trigger, consumed, this::note);
        return watch;
    }

    /** Whether it reaches the present. */
    boolean isOpen() {
        return end == Long.MAX_VALUE;
    }

    /** It stands for the alarms that were active at any time after this and before {@link #until}. */
    long since() {
        return start;
    }

    long until() {
        return end;
    }

    long firstLateAt() {
        return span.from();
    }

    List<Episode> episodes() {
        return episodes;
    }

    private void note(Watch.Change change) {
        if (change instanceof Watch.Change.Raised raised) {
            episodes.add(new Episode(raised.at(), null, raised.value()));
        } else if (change instanceof Watch.Change.Cleared cleared) {
            Episode last = episodes.remove(episodes.size() - 1);
            episodes.add(new Episode(last.raisedAt(), cleared.at(), last.value()));
        }
    }
}
