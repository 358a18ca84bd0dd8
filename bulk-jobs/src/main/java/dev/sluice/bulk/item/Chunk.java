package dev.sluice.bulk.item;

import dev.sluice.bulk.ExactJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive items, stored as one row. No job spans two chunks.
 *
 * @param items one line of JSON for each
 * @param sourceLines their lines in the upload between commas, or only the first if they follow each other. Empty if unknown
 */
public record Chunk(int firstIndex, int count, String items, String sourceLines) {

    public int endIndex() {
        return firstIndex + count;
    }

    /** The line of each item. Empty if they are unknown. */
    public List<Long> lineNumbers() {
        List<Long> listed = Stream.of(sourceLines.split(","))
                .filter(line -> !line.isEmpty())
                .map(Long::valueOf)
                .toList();
        return listed.size() == 1
                ? LongStream.range(listed.get(0), listed.get(0) + count).boxed().toList()
                : listed;
    }

    public List<String> lines() {
        return items.lines().toList();
    }

    /**
     * Cuts the items that are still open into jobs.
     *
     * @param orderBy null where the group keeps no order
     * @param outcomes by index
     * @param untriedAreOpen false after the first round, which alone takes the items that have no outcome row
     */
    public List<Job> openJobs(
            int batchSize, @Nullable String orderBy, Map<Integer, Outcome> outcomes, boolean untriedAreOpen) {
        List<String> lines = lines();
        List<Job> jobs = new ArrayList<>();
        for (int first = 0; first < count; first += batchSize) {
            List<Job.Entry> range = new ArrayList<>();
            for (int at = first; at < Math.min(first + batchSize, count); at++) {
                range.add(new Job.Entry(firstIndex + at, lines.get(at)));
            }
            for (List<Job.Entry> batch :
                    orderBy == null || batchSize == 1 ? List.of(range) : withOneItemOfARecord(range, orderBy)) {
                open(batch, outcomes, untriedAreOpen).ifPresent(jobs::add);
            }
        }
        return jobs;
    }

    /** The first batch has each record's first item, the second its second, and so on. */
    private static List<List<Job.Entry>> withOneItemOfARecord(List<Job.Entry> range, String orderBy) {
        Map<String, Integer> seen = new HashMap<>();
        Map<Integer, List<Job.Entry>> batches = new LinkedHashMap<>();
        for (Job.Entry entry : range) {
            int turn = seen.merge(ItemFields.recordOf(ExactJson.parseOrQuote(entry.json()), orderBy), 1, Integer::sum);
            batches.computeIfAbsent(turn, any -> new ArrayList<>()).add(entry);
        }
        return List.copyOf(batches.values());
    }

    private static Optional<Job> open(List<Job.Entry> batch, Map<Integer, Outcome> outcomes, boolean untriedAreOpen) {
        List<Job.Entry> entries = new ArrayList<>(batch.size());
        Outcome latest = null;
        for (Job.Entry entry : batch) {
            Outcome outcome = outcomes.get(entry.index());
            if (outcome == null ? untriedAreOpen : outcome.status() == ItemStatus.PENDING) {
                entries.add(entry);
                latest = outcome;
            }
        }
        if (entries.isEmpty()) {
            return Optional.empty();
        }
        int first = batch.get(0).index();
        int last = batch.get(batch.size() - 1).index();
        return Optional.of(
                latest == null
                        ? new Job(first, last, 0, 0, 0, entries)
                        : new Job(first, last, latest.attempts(), latest.dueAt(), latest.deferredSince(), entries));
    }
}
