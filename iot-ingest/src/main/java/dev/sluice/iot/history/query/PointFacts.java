package dev.sluice.iot.history.query;

import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.history.Seam;
import dev.sluice.iot.history.counter.Counting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a query needs to know of a point besides its values. */
record PointFacts(@Nullable String unit, PointTraits traits, Holds.MaxGap maxGap, List<Seam> seams) {
    boolean isNoCounter() {
        return !Counting.isDeclared(traits) && PointUnits.isNotCounted(unit);
    }
}
