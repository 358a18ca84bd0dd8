package dev.sluice.bulk.item;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Consecutive items, stored as one row. No job spans two chunks.
 *
 * @param items one line of JSON for each
 */
public record Chunk(int firstIndex, int count, String items) {

    public int endIndex() {
        return firstIndex + count;
    }

    public List<String> lines() {
        return items.lines().toList();
    }

    /**
     * Cuts the items that are still open into jobs.
     *
     * @param outcomes by index
     * @param untriedAreOpen false after the first round, which alone takes the items that have no outcome row
     */
    public List<Job> openJobs(int batchSize, Map<Integer, Outcome> outcomes, boolean untriedAreOpen) {
        List<String> lines = lines();
        List<Job> jobs = new ArrayList<>();
        for (int first = firstIndex; first < endIndex(); first += batchSize) {
            int last = Math.min(first + batchSize, endIndex()) - 1;
            List<Job.Entry> entries = new ArrayList<>(batchSize);
            Outcome latest = null;
            for (int index = first; index <= last; index++) {
                Outcome outcome = outcomes.get(index);
                if (outcome == null ? untriedAreOpen : outcome.status() == ItemStatus.PENDING) {
                    entries.add(new Job.Entry(index, lines.get(index - firstIndex)));
                    latest = outcome;
                }
            }
            if (latest != null) {
                jobs.add(new Job(first, last, latest.attempts(), latest.dueAt(), latest.deferredSince(), entries));
            } else if (!entries.isEmpty()) {
                jobs.add(new Job(first, last, 0, 0, 0, entries));
            }
        }
        return jobs;
    }
}
