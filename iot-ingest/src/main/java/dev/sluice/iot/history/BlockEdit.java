package dev.sluice.iot.history;

import dev.sluice.iot.value.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Samples of one point and one day that join the block {@code into}, or become a new block. */
record BlockEdit(long point, @Nullable BlockSpan into, List<Sample> samples) {

    /** A block below this takes in what follows it, so that a slow point doesn't pay for a row per value. */
    static final int SMALL_BLOCK = 200;

    /**
     * Decides where new samples go, so that blocks stay apart and as few as possible are rewritten.
     *
     * @param blocks in time order: the last that starts at or before the first sample, and all up to the last sample
     * @param samples in time order
     */
    static List<BlockEdit> plan(long point, List<BlockSpan> blocks, List<Sample> samples) {
        var edits = new ArrayList<BlockEdit>();
        int before = -1;
        BlockEdit current = null;
        for (Sample sample : samples) {
            while (before + 1 < blocks.size() && blocks.get(before + 1).firstAt() <= sample.at()) {
                before++;
                current = null;
            }
            BlockSpan into = before >= 0 && takes(blocks.get(before), sample) ? blocks.get(before) : null;
            if (current == null || !Objects.equals(current.into(), into)) {
                current = new BlockEdit(point, into, new ArrayList<>());
                edits.add(current);
            }
            current.samples().add(sample);
        }
        return edits;
    }

    private static boolean takes(BlockSpan block, Sample sample) {
        return sample.at() <= block.lastAt() || block.count() < SMALL_BLOCK;
    }
}
