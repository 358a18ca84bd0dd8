package dev.sluice.bulk.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.TenantId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FairOrderTest {

    private record Group(TenantId tenant, int number, int weight) implements FairOrder.Contender {}

    private final FairOrder<Group> order = new FairOrder<>();

    @Property(tries = 50, seed = "1")
    void tenantsGetEqualTurnsHoweverManyGroupsTheyHave(
            @ForAll @Size(min = 2, max = 5) List<@IntRange(min = 1, max = 50) Integer> groupsOfEach) {
        FairOrder<Group> shared = new FairOrder<>();
        for (int tenant = 0; tenant < groupsOfEach.size(); tenant++) {
            for (int number = 0; number < groupsOfEach.get(tenant); number++) {
                shared.add(new Group(new TenantId(tenant), number, number % 2 == 0 ? 16 : 1));
            }
        }

        Map<TenantId, Long> turns = turns(shared, 100 * groupsOfEach.size(), group -> 1).stream()
                .collect(Collectors.groupingBy(Group::tenant, Collectors.counting()));

        assertThat(turns.values()).hasSameSizeAs(groupsOfEach).containsOnly(100L);
    }

    @Test
    void aTenantsGroupsShareItsTurnsByWeight() {
        Group low = add(1, 1);
        Group high = add(1, 16);

        List<Group> turns = turns(order, 170, group -> 1);

        assertThat(Collections.frequency(turns, low)).isEqualTo(10);
        assertThat(Collections.frequency(turns, high)).isEqualTo(160);
    }

    @Test
    void aNewcomerIsServedAtOnceButHasSavedNothingUp() {
        add(1, 4);
        turns(order, 10_000, group -> 1);
        Group sameTenant = add(1, 4);
        Group otherTenant = add(2, 4);

        List<Group> turns = turns(order, 40, group -> 1);

        assertThat(turns.subList(0, 3)).contains(sameTenant, otherTenant);
        assertThat(Collections.frequency(turns, otherTenant)).isBetween(20, 21);
        assertThat(Collections.frequency(turns, sameTenant)).isBetween(9, 11);
    }

    @Test
    void slowCallsGetFewerTurns() {
        Group slow = add(1, 4);
        add(2, 4);

        assertThat(Collections.frequency(turns(order, 110, group -> group.equals(slow) ? 10 : 1), slow))
                .isEqualTo(10);
    }

    private int groups;

    private Group add(int tenant, int weight) {
        Group group = new Group(new TenantId(tenant), groups++, weight);
        order.add(group);
        return group;
    }

    private static List<Group> turns(FairOrder<Group> order, int count, ToDoubleFunction<Group> cost) {
        List<Group> turns = new ArrayList<>();
        while (turns.size() < count) {
            Group next = order.next(group -> true);
            order.charge(next, cost.applyAsDouble(next));
            turns.add(next);
        }
        return turns;
    }
}
