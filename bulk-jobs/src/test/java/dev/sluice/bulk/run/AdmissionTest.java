package dev.sluice.bulk.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AdmissionTest {

    private static final Admission.Kind LARGE = new Admission.Kind(1, "send", 6);

    @Test
    void aGroupWaitsOnlyBehindItsOwnKindAndPriority() {
        List<Admission.Candidate> free = List.of(
                new Admission.Candidate(11, LARGE, 16),
                new Admission.Candidate(12, new Admission.Kind(2, "send", 6), 4),
                new Admission.Candidate(13, new Admission.Kind(1, "other", 6), 4),
                new Admission.Candidate(14, new Admission.Kind(1, "send", 5), 4));
        List<Admission.Candidate> waiting = new ArrayList<>(free);
        waiting.addAll(large(1));

        assertThat(Admission.choose(waiting, running(4, false))).isEqualTo(free);
    }

    @Test
    void freeSlotsGoToTheFrontOfTheLine() {
        assertThat(Admission.choose(large(10), running(1, false))).isEqualTo(large(3));
    }

    @Test
    void groupsThatOnlyAwaitRetriesGiveUpTheirSlotsUpToABound() {
        assertThat(Admission.choose(large(10), running(4, true))).hasSize(4);
        assertThat(Admission.choose(large(10), running(32, true))).isEmpty();
    }

    private static List<Admission.Candidate> large(int count) {
        return IntStream.range(0, count)
                .mapToObj(key -> new Admission.Candidate(key, LARGE, 4))
                .toList();
    }

    private static List<Admission.Running> running(int count, boolean idle) {
        return large(count).stream()
                .map(group -> new Admission.Running(group, idle))
                .toList();
    }
}
