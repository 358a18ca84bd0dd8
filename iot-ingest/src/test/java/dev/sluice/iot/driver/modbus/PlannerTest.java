package dev.sluice.iot.driver.modbus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PlannerTest {

    private static final ReadLimits ROOMY = new ReadLimits(125, 2000, 16);

    @Provide
    Arbitrary<List<Span>> spans() {
        Arbitrary<Integer> starts = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 400), Arbitraries.integers().between(65_400, 65_535));
        return Combinators.combine(Arbitraries.of(ModbusTable.class), starts, Arbitraries.of(1, 2, 4, 30))
                .as((table, start, count) ->
                        Span.of(table, start, table.holdsBits() ? 1 : Math.min(count, 65_536 - start)))
                .list()
                .ofMaxSize(120);
    }

    @Property(seed = "1", tries = 300)
    void everyValueComesWholeInOneReadWithinTheLimits(
            @ForAll("spans") List<Span> spans,
            @ForAll @IntRange(min = 1, max = 125) int most,
            @ForAll @IntRange(max = 40) int gap) {
        List<Read> reads = Planner.plan(spans, new ReadLimits(most, most, gap));

        assertThat(reads.stream().flatMap(read -> read.spans().stream()))
                .containsExactlyInAnyOrderElementsOf(Set.copyOf(spans));
        for (Read read : reads) {
            assertThat(read.count() <= most || read.spans().size() == 1).isTrue();
            int end = read.start();
            for (Span span : read.spans()) {
                assertThat(span.table()).isEqualTo(read.table());
                assertThat(span.start()).isBetween(read.start(), end + gap);
                end = Math.max(end, span.end());
            }
            assertThat(read.start() + read.count()).isEqualTo(end).isLessThanOrEqualTo(65_536);
        }
    }

    @Property(seed = "1", tries = 200)
    void splittingLosesNoValue(@ForAll("spans") List<Span> spans) {
        for (Read read : Planner.plan(spans, ROOMY)) {
            assertThat(Planner.split(read).stream().flatMap(part -> part.spans().stream()))
                    .containsExactlyElementsOf(read.spans().size() > 1 ? read.spans() : List.of());
        }
    }

    @Test
    void fillsEachRequest() {
        List<Span> floats =
                IntStream.range(0, 96).mapToObj(i -> holding(2 * i, 2)).toList();

        assertThat(Planner.plan(floats, ROOMY))
                .extracting(Read::start, Read::count)
                .containsExactly(tuple(0, 124), tuple(124, 68));
    }

    @Test
    void keepsAValueWithItsScaleFactorAcrossTheEndOfARequest() {
        List<Span> spans = List.of(holding(0, 120), Span.joining(holding(120, 1), holding(130, 1)));

        assertThat(Planner.plan(spans, ROOMY))
                .extracting(Read::start, Read::count)
                .containsExactly(tuple(0, 120), tuple(120, 11));
    }

    @Test
    void bridgesNothingForAScaleFactorWhenGapsAreForbidden() {
        List<Span> spans = List.of(Span.joining(holding(0, 1), holding(5, 1)));

        assertThat(Planner.plan(spans, new ReadLimits(125, 2000, 0)))
                .extracting(Read::start, Read::count)
                .containsExactly(tuple(0, 1), tuple(5, 1));
    }

    private static Span holding(int start, int count) {
        return Span.of(ModbusTable.HOLDING, start, count);
    }
}
