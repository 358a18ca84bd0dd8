package dev.sluice.iot.alarm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Samples;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LateBreachesTest {

    /** Pairs of second and value; above 5 is a breach. */
    private static List<LateBreaches.Span> find(long delaySeconds, List<LateBreaches.Span> recorded, long... pairs) {
        List<Sample> late = IntStream.range(0, pairs.length / 2)
                .mapToObj(n -> Samples.good(1000 * pairs[2 * n], pairs[2 * n + 1]))
                .toList();
        return LateBreaches.find(new Trigger(Condition.ABOVE, 5L, null, 1000 * delaySeconds), late, recorded).stream()
                .map(LateBreaches.Found::span)
                .toList();
    }

    private static LateBreaches.Span span(long from, long to) {
        return new LateBreaches.Span(1000 * from, 1000 * to);
    }

    @Test
    void aRunOfBreachesIsOneAlarm() {
        assertThat(find(0, List.of(), 1, 9, 2, 9, 3, 0, 4, 9, 500, 9))
                .containsExactly(span(1, 2), span(4, 4), span(500, 500));
    }

    @Test
    void whatARecordedAlarmOrItsDelayCoversIsLeftOut() {
        assertThat(find(0, List.of(span(2, 3)), 1, 9, 2, 9, 3, 9, 4, 9)).containsExactly(span(1, 1), span(4, 4));
        assertThat(find(2, List.of(span(3, 3)), 1, 9, 2, 9, 3, 9)).isEmpty();
    }

    @Test
    void aDelayNeedsAnUnbrokenRun() {
        assertThat(find(2, List.of(), 1, 9, 10, 9)).isEmpty();
        assertThat(find(2, List.of(), 1, 9, 2, 9, 3, 9, 4, 9)).containsExactly(span(3, 4));
    }
}
