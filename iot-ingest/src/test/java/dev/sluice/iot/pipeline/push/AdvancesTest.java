package dev.sluice.iot.pipeline.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.TenantId;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AdvancesTest {

    private static final TenantId TENANT = new TenantId(1);
    private static final long QUOTA = 1000;

    /** A step of 0 settles, and any other tries a push of that size. */
    @Property(seed = "12", tries = 200)
    void eachTakenValueIsSettledOnceAndAllStayWithinAnEighthOfWhatWasLeft(
            @ForAll @IntRange(max = 5000) int left, @ForAll List<@IntRange(max = 60) Integer> steps) {
        var advances = new Advances();
        advances.grant(TENANT, QUOTA, left);
        long taken = 0;
        long settled = 0;
        for (int values : steps) {
            if (values == 0) {
                settled += advances.settle(TENANT);
                continue;
            }
            boolean fits = taken + values <= left / 8;
            assertThat(advances.take(TENANT, QUOTA, values)).isEqualTo(fits);
            taken += fits ? values : 0;
        }

        assertThat(settled + advances.settle(TENANT)).isEqualTo(taken);
    }

    @Test
    void anAdvanceServesNeitherAnotherTenantNorAChangedQuota() {
        var advances = new Advances();
        advances.grant(TENANT, QUOTA, 5000);

        assertThat(advances.take(new TenantId(2), QUOTA, 1)).isFalse();
        assertThat(advances.take(TENANT, 1, 1)).isFalse();
        assertThat(advances.take(TENANT, QUOTA, 1)).isTrue();
    }

    @Test
    void anUnusedAdvanceIsWithdrawn() {
        var advances = new Advances();
        advances.grant(TENANT, QUOTA, 5000);
        advances.take(TENANT, QUOTA, 1);

        assertThat(advances.withdrawUnused()).containsExactly(TENANT);
        assertThat(advances.settle(TENANT)).isOne();
        assertThat(advances.withdrawUnused()).isEmpty();
        assertThat(advances.take(TENANT, QUOTA, 1)).isFalse();
    }
}
