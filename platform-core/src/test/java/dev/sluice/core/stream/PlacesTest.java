package dev.sluice.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacesTest {

    private final Places places = new Places("streams");

    @Test
    void aTenantAtItsLimitLeavesRoomForOthersUntilTheNodeIsFull() {
        List<Runnable> first = fill(1);
        assertThat(refusal(1)).isEqualTo(429);

        Stream.of(2, 3, 4).forEach(this::fill);
        assertThat(refusal(5)).isEqualTo(503);

        first.get(0).run();
        places.take(caller(1));
    }

    private List<Runnable> fill(int tenant) {
        return Stream.generate(() -> places.take(caller(tenant)))
                .limit(Places.PER_TENANT)
                .toList();
    }

    private int refusal(int tenant) {
        return catchThrowableOfType(Problem.class, () -> places.take(caller(tenant)))
                .status();
    }

    private static Caller caller(int tenant) {
        return Caller.admin(new Tenant(new TenantId(tenant), "t" + tenant));
    }
}
