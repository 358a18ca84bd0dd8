package dev.sluice.bulk.slice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SliceSizesTest {
    private static final int CHUNK = 250;

    @Test
    void partitionsOfAnySpeedFinishTogetherInFewSlices() {
        Random random = new Random(1);
        for (int trial = 0; trial < 300; trial++) {
            int partitions = 2 + random.nextInt(15);
            int total = 200_000 + random.nextInt(5_000_000);
            double[] speed = random.doubles(partitions, 1, 4).toArray();
            int[] had = new int[partitions];
            int slices = 0;
            for (int free = total; free > 0; slices++) {
                int idle = IntStream.range(0, partitions)
                        .boxed()
                        .min(Comparator.comparingDouble(n -> had[n] / speed[n]))
                        .orElseThrow();
                int size = Math.min(free, Math.max(CHUNK, SliceSizes.next(partitions, had[idle], free)));
                had[idle] += size;
                free -= size;
            }

            double slowest = IntStream.range(0, partitions)
                    .mapToDouble(n -> had[n] / speed[n])
                    .max()
                    .orElseThrow();
            assertThat(slowest).isLessThan(1.05 * total / Arrays.stream(speed).sum());
            assertThat(slices).isLessThan(total / SliceSizes.MOST_ITEMS + 40 * partitions);
        }
    }
}
