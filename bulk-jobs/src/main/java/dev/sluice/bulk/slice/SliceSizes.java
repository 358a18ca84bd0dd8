package dev.sluice.bulk.slice;

/** Decides how much of a group a partition takes at once. A slice then grows to the end of its last chunk. */
public final class SliceSizes {

    static final int MOST_ITEMS = 25_000;

    private SliceSizes() {}

    /**
     * A partition takes a quarter of what it has had so far, so a slow one takes little. Towards the end every slice is
     * small, so that all partitions finish together.
     *
     * @param partitions how many share the group
     * @param had the items of the group that this partition has taken
     * @param free the items that no partition has taken
     */
    public static int next(int partitions, int had, int free) {
        if (partitions == 1) {
            return MOST_ITEMS;
        }
        int size = Math.min(had / 4, free / (2 * partitions));
        return Math.max(1, Math.min(size, MOST_ITEMS));
    }
}
