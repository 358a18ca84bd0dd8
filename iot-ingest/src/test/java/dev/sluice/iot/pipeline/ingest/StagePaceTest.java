package dev.sluice.iot.pipeline.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StagePaceTest {

    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    @Property(seed = "1", tries = 200)
    void aStageThatKeepsUpCommitsInTimeWhateverArrives(@ForAll PipelineStage stage, @ForAll long seed) {
        var random = new Random(seed);
        long now = seed;
        var pace = new StagePace(stage, now);
        long committed = now;
        for (int pass = 0; pass < 200; pass++) {
            int bytes = random.nextInt(3) * random.nextInt(StagePace.BUSY_BYTES);
            boolean continues = pace.continues(now, bytes, false);

            assertThat(now - committed)
                    .isLessThanOrEqualTo(Math.max(stage.pace().toNanos(), SECOND));
            assertThat(pace.mayBlock()).isNotEqualTo(continues);
            committed = continues ? committed : now;
            now += pace.interval().toNanos();
        }
    }

    @Test
    void aLullDoesNotSlowABusyStageAndAnIdleOneWaitsForEntries() {
        var pace = new StagePace(PipelineStage.MIRROR, 0);
        assertThat(pace.continues(2 * SECOND, StagePace.BUSY_BYTES, false)).isFalse();

        assertThat(pace.continues(3 * SECOND, 0, false)).isFalse();
        assertThat(pace.mayBlock()).isTrue();
        assertThat(pace.continues(3 * SECOND, 100, false)).isTrue();
        assertThat(pace.interval()).hasMillis(250);

        assertThat(pace.continues(4 * SECOND, 100, false)).isFalse();
        assertThat(pace.interval()).hasMillis(1500);
    }

    @Test
    void aStageThatIsBehindCommitsEveryTenthPass() {
        var pace = new StagePace(PipelineStage.ARCHIVE, 0);
        for (int pass = 1; pass <= 30; pass++) {
            assertThat(pace.continues(pass * SECOND, 1, true)).isEqualTo(pass % 10 != 0);
        }
    }
}
