package dev.sluice.core.lease;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.IntSummaryStatistics;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class QuotaTest {
    @Property(seed = "11")
    void quotasCoverEveryKeyAndDifferByAtMostOne(
            @ForAll @Size(min = 1, max = 9) Map<@AlphaChars String, @IntRange(max = 50) Integer> held,
            @ForAll @IntRange(max = 200) int keys) {
        IntSummaryStatistics quotas = held.keySet().stream()
                .mapToInt(node -> Quota.of(node, held, keys))
                .summaryStatistics();

        assertThat(quotas.getSum()).isEqualTo(keys);
        assertThat(quotas.getMax() - quotas.getMin()).isLessThanOrEqualTo(1);
    }

    @Test
    void aLeaderKeepsItsOnlyKeyWhenAnotherNodeJoins() {
        assertThat(Quota.of("z", Map.of("a", 0, "z", 1), 1)).isEqualTo(1);
    }
}
