package dev.sluice.iot.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Samples;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BucketsTest {

    private static Bucket bucketOf(Object... values) {
        var found = new ArrayList<Bucket>();
        var buckets = new Buckets(Duration.ofMinutes(1), found::add);
        assertThat(IntStream.range(0, values.length).allMatch(n -> buckets.test(Samples.good(61_000 + n, values[n]))))
                .isTrue();
        buckets.finish();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    @Test
    void countersThatDoublesCannotTellApartStayExact() {
        Bucket bucket = bucketOf(Long.MAX_VALUE - 1, Long.MAX_VALUE - 2, BigInteger.ZERO.setBit(63));

        assertThat(bucket.at()).isEqualTo(Instant.ofEpochSecond(60));
        assertThat(bucket.min()).isEqualTo(Long.MAX_VALUE - 2);
        assertThat(bucket.max()).isEqualTo(BigInteger.ZERO.setBit(63));
    }

    @Test
    void theAverageNeitherOverflowsNorLeavesTheRange() {
        assertThat(bucketOf(Double.MAX_VALUE, Double.MAX_VALUE, 0.0, 0.0).avg()).isEqualTo(Double.MAX_VALUE / 2);
        assertThat(bucketOf(0.1, 0.1, 0.1).avg()).isEqualTo(0.1);
    }
}
