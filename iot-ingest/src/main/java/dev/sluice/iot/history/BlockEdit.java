package dev.sluice.iot.history;

import dev.sluice.iot.value.SampleColumns;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Samples of one point and one day that join the block {@code into}, or become a new block. */
record BlockEdit(long point, @Nullable BlockSpan into, SampleColumns samples) {

    /** A block below this takes in what follows it, so that a slow point doesn't pay for a row per value. */
    static final int SMALL_BLOCK = 200;

    /**
     * Decides where new samples go, so that blocks stay apart and as few as possible are rewritten.
     *
     * @param blocks in time order: the last that starts at or before the first sample, and all up to the last sample
     * @param samples in time order
     */
    static List<BlockEdit> plan(long point, List<BlockSpan> blocks, SampleColumns samples) {
        var edits = new ArrayList<BlockEdit>();
        long position = Long.MIN_VALUE;
        for (int i = 0; i < blocks.size(); i++) {
            BlockSpan block = blocks.get(i);
            long next = i + 1 < blocks.size() ? blocks.get(i + 1).firstAt() : Long.MAX_VALUE;
            long end = block.count() < SMALL_BLOCK ? next : block.lastAt() + 1;
            edits.add(new BlockEdit(point, null, Series.between(samples, position, block.firstAt())));
            edits.add(new BlockEdit(point, block, Series.between(samples, block.firstAt(), end)));
            position = end;
        }
        edits.add(new BlockEdit(point, null, Series.between(samples, position, Long.MAX_VALUE)));
        edits.removeIf(edit -> edit.samples().isEmpty());
        return edits;
    }
}
