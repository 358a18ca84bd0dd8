package dev.sluice.bulk.action;

import java.util.SortedMap;
import java.util.UUID;

/**
 * A store in which an action leaves items for something else to carry out, as {@code point-write} does for the pollers.
 * Such items go on by themselves, even after a crash, so a pause or a cancel has to reach them there.
 *
 * <p>The methods run on any node, inside the database transaction that changes the group, and may be repeated. An
 * exception undoes that change.
 */
public interface OwnQueue {

    /**
     * Withdraws the group's items that have not begun, and takes no more until {@link #release}. Calls answer for those
     * with {@link ItemResult#withdrawn()}.
     */
    void hold(UUID taskGroupId);

    /** Takes the group's items again. Those that were withdrawn arrive in new calls. */
    void release(UUID taskGroupId);

    /** Whether some item of a held group has begun and not ended. */
    boolean isBusy(UUID taskGroupId);

    /**
     * Reports the items of a held group that had an effect, or may have had one, since a crash can lose their calls.
     *
     * @return the next page of results by index, from {@code fromIndex} on; empty at the end
     */
    SortedMap<Integer, ItemResult> results(UUID taskGroupId, int fromIndex);
}
