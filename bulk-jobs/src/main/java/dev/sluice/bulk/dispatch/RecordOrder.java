package dev.sluice.bulk.dispatch;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.item.ItemFields;
import dev.sluice.bulk.item.Job;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a feed's job back until every earlier item of its records has a committed outcome. Jobs must be added in the order of the
 * upload. Only the dispatcher's thread uses it.
 */
final class RecordOrder {
    /** A feed reads no further ahead than this, however few of its jobs may run. */
    private static final int MAX_WAITING_JOBS = 5000;

    private static final int MAX_WAITING_CHARS = 512 * 1024;

    /** A job, with the record of each open item by index. */
    private record Place(Job job, Map<Integer, String> records) {}

    private final @Nullable String orderBy;
    private final LongConsumer chargeChars;
    /** For each record its jobs, each named by its first index. */
    private final Map<String, Queue<Integer>> lines = new HashMap<>();

    private final Map<Integer, Place> places = new HashMap<>();
    private final Set<Integer> waiting = new HashSet<>();
    private long waitingChars;

    /** With no {@code orderBy} it holds nothing back. */
    RecordOrder(@Nullable String orderBy, LongConsumer chargeChars) {
        this.orderBy = orderBy;
        this.chargeChars = chargeChars;
    }

    /** Returns whether the job may run now. */
    boolean add(Job job) {
        if (orderBy == null) {
            return true;
        }
        Map<Integer, String> records = new HashMap<>();
        for (Job.Entry entry : job.entries()) {
            records.put(entry.index(), ItemFields.recordOf(ExactJson.parse(entry.json()), orderBy));
        }
        boolean free = records.values().stream().noneMatch(lines::containsKey);
        // The items of a job that runs are in Redis, and are not kept here too.
        line(new Place(free ? withoutItems(job) : job, records));
        if (!free) {
            waiting.add(job.first());
            charge(job.chars());
        }
        return free;
    }

    /** Takes a job that was committed or given back, and what is left of it. Returns the jobs that may run now. */
    List<Job> release(Job job, @Nullable Job again) {
        if (orderBy == null) {
            return List.of();
        }
        Map<Integer, String> records = requireNonNull(places.get(job.first())).records();
        Set<Integer> ended = new HashSet<>(records.keySet());
        if (again == null) {
            places.remove(job.first());
        } else {
            again.entries().forEach(entry -> ended.remove(entry.index()));
        }
        List<Job> freed = new ArrayList<>();
        for (int index : ended) {
            leave(requireNonNull(records.remove(index)))
                    .flatMap(this::freeIfFirstInEveryLine)
                    .ifPresent(freed::add);
        }
        return freed;
    }

    /** Forgets every job but those in flight, which are first in their lines and stay so. */
    void keepOnly(Set<Integer> inFlight) {
        List<Place> kept =
                inFlight.stream().filter(places::containsKey).map(places::get).toList();
        lines.clear();
        places.clear();
        waiting.clear();
        charge(-waitingChars);
        kept.forEach(this::line);
    }

    void clear() {
        keepOnly(Set.of());
    }

    int waiting() {
        return waiting.size();
    }

    boolean hasSpace() {
        return waiting.size() < MAX_WAITING_JOBS && waitingChars < MAX_WAITING_CHARS;
    }

    private void line(Place place) {
        places.put(place.job().first(), place);
        place.records()
                .values()
                .forEach(record -> lines.computeIfAbsent(record, any -> new ArrayDeque<>(2))
                        .add(place.job().first()));
    }

    /** Returns the job that is first in the record's line now. */
    private Optional<Integer> leave(String record) {
        Queue<Integer> line = requireNonNull(lines.get(record));
        line.remove();
        if (line.isEmpty()) {
            lines.remove(record);
        }
        return Optional.ofNullable(line.peek());
    }

    private Optional<Job> freeIfFirstInEveryLine(int first) {
        Place place = requireNonNull(places.get(first));
        if (!place.records().values().stream()
                .allMatch(record -> requireNonNull(lines.get(record)).element() == first)) {
            return Optional.empty();
        }
        waiting.remove(first);
        charge(-place.job().chars());
        places.put(first, new Place(withoutItems(place.job()), place.records()));
        return Optional.of(place.job());
    }

    private void charge(long chars) {
        if (chars != 0) {
            waitingChars += chars;
            chargeChars.accept(chars);
        }
    }

    private static Job withoutItems(Job job) {
        return new Job(job.first(), job.last(), 0, 0, 0, List.of());
    }
}
