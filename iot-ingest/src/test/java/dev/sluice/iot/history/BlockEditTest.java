package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SampleColumns;
import dev.sluice.iot.value.Samples;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BlockEditTest {

    @Property(seed = "1", tries = 40)
    void blocksStayApartAndHoldTheFirstValueOfEachTime(@ForAll long seed) {
        var random = new Random(seed);
        var blocks = new TreeMap<Long, List<Sample>>();
        var expected = new TreeMap<Long, Sample>();
        for (long round = 0; round < 12; round++) {
            long value = round;
            int start = random.nextInt(20_000);
            List<Sample> arriving = random.ints(1 + random.nextInt(3000), start, start + 1 + random.nextInt(8000))
                    .mapToObj(at -> Samples.good(at, value))
                    .toList();
            arriving.forEach(sample -> expected.putIfAbsent(sample.at(), sample));
            apply(blocks, Series.settle(SampleColumns.of(arriving)));
        }

        assertThat(blocks.values().stream().flatMap(List::stream).toList()).isEqualTo(List.copyOf(expected.values()));
    }

    @Property(seed = "2", tries = 200)
    void aSeriesIsCutAtAnyTime(@ForAll long seed) {
        var random = new Random(seed);
        SampleColumns series = Series.settle(SampleColumns.of(random.ints(random.nextInt(20), 0, 20)
                .mapToObj(at -> Samples.good(at, 1L))
                .toList()));
        long cut = random.nextInt(22) - 1L;

        assertThat(Series.between(series, cut, Long.MAX_VALUE))
                .isEqualTo(series.stream().filter(sample -> sample.at() >= cut).toList());
    }

    @Test
    void aSlowPointGathersItsValuesAndAFullBlockIsLeftAlone() {
        var blocks = new TreeMap<Long, List<Sample>>();

        LongStream.range(0, 450).forEach(at -> apply(blocks, List.of(Samples.good(at, at))));

        assertThat(blocks.values()).extracting(List::size).containsExactly(200, 200, 50);
    }

    private static void apply(NavigableMap<Long, List<Sample>> blocks, List<Sample> samples) {
        List<BlockSpan> spans = blocks.values().stream()
                .map(block -> new BlockSpan(
                        1, block.get(0).at(), block.get(block.size() - 1).at(), block.size()))
                .toList();
        for (BlockEdit edit : BlockEdit.plan(1, spans, SampleColumns.of(samples))) {
            List<Sample> stored =
                    edit.into() == null ? List.of() : blocks.remove(edit.into().firstAt());
            Series.split(Series.merge(SampleColumns.of(stored), edit.samples()))
                    .forEach(block -> blocks.put(block.get(0).at(), block));
        }
    }
}
