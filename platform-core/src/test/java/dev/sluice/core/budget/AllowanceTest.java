package dev.sluice.core.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    private static final TenantId FIRST = new TenantId(1);
    private final Allowance allowance = new Allowance("full", Long::toString, 100, tenant -> 60);

    @Test
    void aTenantAtItsLimitLeavesRoomForOthersUntilTheNodeIsFull() {
        Allowance.Claim first = allowance.claim(FIRST);
        first.resize(60);
        assertThat(refusal(FIRST)).isEqualTo(429);

        allowance.claim(new TenantId(2)).resize(40);
        assertThat(refusal(new TenantId(3))).isEqualTo(503);

        first.close();
        first.close();
        assertThat(allowance.takeOne(FIRST).size()).isOne();
        assertThat(allowance.total()).isEqualTo(41);
    }

    @Test
    void ofTwoClaimsThatGrowSideBySideOneGetsThrough() {
        Allowance.Claim one = allowance.claim(FIRST);
        Allowance.Claim other = allowance.claim(FIRST);
        one.resize(30);
        other.resize(30);

        assertThatThrownBy(() -> one.resize(50)).isInstanceOf(Problem.class);
        other.resize(50);

        assertThat(allowance.heldBy(FIRST)).isEqualTo(50);
    }

    @Property(seed = "1", tries = 200)
    void noOrderOfClaimsPassesALimitOrLeavesAnythingHeld(@ForAll long seed) {
        var fresh = new Allowance("full", Long::toString, 100, tenant -> 60);
        var random = new Random(seed);
        List<Allowance.Claim> claims = IntStream.range(0, 9)
                .mapToObj(n -> fresh.claim(new TenantId(n % 3)))
                .toList();
        for (int step = 0; step < 100; step++) {
            var unused = catchThrowableOfType(
                    Problem.class, () -> claims.get(random.nextInt(9)).resize(random.nextInt(50)));
            assertThat(fresh.total())
                    .isEqualTo(claims.stream().mapToLong(Allowance.Claim::size).sum())
                    .isLessThanOrEqualTo(100);
            assertThat(fresh.heldBy(FIRST)).isLessThanOrEqualTo(60);
        }
        claims.forEach(Allowance.Claim::close);
        assertThat(fresh.total()).isZero();
    }

    private int refusal(TenantId tenant) {
        return catchThrowableOfType(Problem.class, () -> allowance.takeOne(tenant))
                .status();
    }
}
