package dev.sluice.iot.alarm;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What makes the recorded alarms those of a replay. A record that people may have seen is kept wherever it still fits. */
record Amendments(Map<Recorded, Episode> moved, List<Episode> added, List<Recorded> withdrawn) {

    record Recorded(UUID id, Episode episode, boolean late) {}

    /** {@code recorded} are the alarms that the replay stands for, in time order. */
    static Amendments of(Trigger trigger, LateReplay replay, List<Recorded> recorded) {
        var amendments = new Amendments(new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>());
        var unmatched = new ArrayList<>(recorded);
        // From the newest, so that an active alarm stays the active one.
        for (int i = replay.episodes().size() - 1; i >= 0; i--) {
            Episode episode = replay.episodes().get(i);
            int place = placeOfMatch(unmatched, episode);
            if (place < 0) {
                amendments.added.add(episode);
            } else {
                amendments.move(unmatched.remove(place), episode, replay.firstLateAt());
            }
        }
        unmatched.stream()
                .filter(one -> one.episode().isActive()
                        || !trigger.disowns(one.episode().value()))
                .forEach(amendments.withdrawn::add);
        return amendments;
    }

    /** It prefers an alarm that was raised on time. */
    private static int placeOfMatch(List<Recorded> recorded, Episode episode) {
        int found = -1;
        for (int i = recorded.size() - 1; i >= 0 && recorded.get(i).episode().end() >= episode.raisedAt(); i--) {
            Episode own = recorded.get(i).episode();
            boolean fits = own.overlaps(episode) && (own.isActive() || !episode.isActive());
            if (fits
                    && (found < 0
                            || (recorded.get(found).late()
                                    && !recorded.get(found).episode().isActive()))) {
                found = i;
            }
        }
        return found;
    }

    /** A raising that lies before the late values stands, since history may go back further than the rule. */
    private void move(Recorded recorded, Episode episode, long firstLateAt) {
        Episode old = recorded.episode();
        Episode start = Math.max(old.raisedAt(), episode.raisedAt()) < firstLateAt ? old : episode;
        var next = new Episode(start.raisedAt(), episode.clearedAt(), start.value());
        if (!next.equals(old)) {
            moved.put(recorded, next);
        }
    }
}
