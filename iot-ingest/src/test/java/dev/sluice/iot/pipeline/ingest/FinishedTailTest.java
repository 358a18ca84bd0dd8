package dev.sluice.iot.pipeline.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class FinishedTailTest {

    private static final long LIMIT = 8000;

    @Property(seed = "12", tries = 100)
    void itKeepsAMinuteWithinAnEighthOfTheLimit(@ForAll @IntRange(max = 2000) int bytesASecond) {
        FinishedTail tail = new FinishedTail();
        for (long second = 0; second <= 200; second++) {
            tail.add(second * 1000, second * 1000, second * bytesASecond, LIMIT);
        }

        long secondsKept = 200 - tail.entriesFrom() / 1000;
        assertThat(secondsKept).isBetween(Math.min(58, LIMIT / 8 / Math.max(1, bytesASecond)), 60L);
        assertThat((secondsKept - 1) * bytesASecond).isLessThanOrEqualTo(LIMIT / 8);
        assertThat(tail.sourcesFrom()).isEqualTo(200_000 - FinishedTail.KEPT_MILLIS);
    }
}
