package dev.sluice.iot.alarm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one pass over a shard found. It is committed as a whole. */
final class Findings {

    /** An alarm to be recorded, which may already be over. */
    record NewAlarm(
            WatchedPoint target,
            @Nullable Object value,
            long raisedAt,
            @Nullable Long clearedAt,
            boolean late,
            @Nullable String site) {

        NewAlarm(WatchedPoint target, Episode episode, boolean late) {
            this(target, episode.value(), episode.raisedAt(), episode.clearedAt(), late, null);
        }

        WatchKey key() {
            return site == null
                    ? target.alarmKey()
                    : WatchKey.ofSite(target.rule().id(), site);
        }
    }

    record Replayed(WatchedPoint target, LateReplay replay) {}

    final Map<WatchKey, StoredWatch> changed = new LinkedHashMap<>();
    final Set<WatchKey> retired = new HashSet<>();
    /** When alarms of earlier passes cleared. */
    final Map<WatchKey, Long> cleared = new LinkedHashMap<>();

    final List<NewAlarm> raised = new ArrayList<>();
    final List<Replayed> replayed = new ArrayList<>();
    private final Map<WatchKey, Integer> stillActive = new HashMap<>();

    void add(WatchedPoint target, Watch.Change change) {
        if (change instanceof Watch.Change.Raised raising) {
            stillActive.put(target.key(), raised.size());
            raised.add(new NewAlarm(target, new Episode(raising.at(), null, raising.value()), false));
        } else if (change instanceof Watch.Change.Cleared clearing) {
            Integer index = stillActive.remove(target.key());
            if (index == null) {
                cleared.put(target.key(), clearing.at());
            } else {
                NewAlarm alarm = raised.get(index);
                raised.set(
                        index,
                        new NewAlarm(target, new Episode(alarm.raisedAt(), clearing.at(), alarm.value()), false));
            }
        }
    }

    /** Whether there is more than changed watches, which can wait for a later pass's commit. */
    boolean isUrgent() {
        return !(raised.isEmpty() && cleared.isEmpty() && retired.isEmpty() && replayed.isEmpty());
    }
}
