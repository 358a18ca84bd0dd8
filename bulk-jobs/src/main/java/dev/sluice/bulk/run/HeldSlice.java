package dev.sluice.bulk.run;

import dev.sluice.bulk.item.ItemPage;
import dev.sluice.bulk.item.ItemRange;
import dev.sluice.bulk.item.Job;
import dev.sluice.bulk.slice.Slice;
import java.util.List;

/** How far a partition has got with a slice that it holds. */
final class HeldSlice {

    final Slice.Id id;
    private final int end;

    private int nextIndex;
    /** Reading starts over when Redis loses the queues, but each item is counted once. */
    private int countedUpTo;

    private int read;
    private int ended;

    HeldSlice(Slice.Id id, int end) {
        this.id = id;
        this.end = end;
        nextIndex = id.first();
        countedUpTo = id.first();
    }

    boolean contains(int index) {
        return index >= id.first() && index < end;
    }

    int size() {
        return end - id.first();
    }

    boolean hasUnread() {
        return nextIndex < end;
    }

    ItemRange unread() {
        return new ItemRange(id.groupKey(), nextIndex, end);
    }

    void rewind() {
        nextIndex = id.first();
    }

    /** {@code jobs} are the open ones of the page that was read from {@link #unread}. */
    void noteRead(ItemPage page, List<Job> jobs) {
        read += jobs.stream()
                .filter(job -> job.first() >= countedUpTo)
                .mapToInt(job -> job.entries().size())
                .sum();
        nextIndex = page.isEmpty() ? end : page.endIndex();
        countedUpTo = Math.max(countedUpTo, nextIndex);
    }

    void noteEnded(int items) {
        ended += items;
    }

    int read() {
        return read;
    }

    /** Whether no item will be open once {@code more} of them have ended. */
    boolean isCompleteWith(int more) {
        return countedUpTo >= end && ended + more >= read;
    }
}
