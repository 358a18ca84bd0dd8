package dev.sluice.iot.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.concurrent.atomic.DoubleAdder;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RisesTest {
    @ParameterizedTest
    @CsvSource({
        "a steady count, 10 11 12 13, 3",
        "one stray 0, 1000 1001 0 1003, 3",
        "one stray low reading, 1000 1001 17 1003, 3",
        "a start-up that shows 0 for a while, 12345 12346 0 0 0 0 12350, 5",
        "one spike, 1000 1001 65535 1003, 3",
        "a flicker, 1000.3 1000.2 1000.3 1000.2 1000.2 1000.2 1000.3 1000.4, 0.1",
        "a flicker of a small count, 5.3 5.2 5.2 5.3, 0",
        "a restart, 500 501 1 2 3, 4",
        "a restart that shows 0, 500 501 0 0 1 2, 3",
        "a restart soon after the start, 0 50 5 10, 60",
        "a rain gauge that restarts daily, 0 0.2 0 0 0.2 0.2, 0.4",
        "a wrap after four digits, 9998 9999 0 1, 3",
        "a wrap of a count that rarely moves, 9999 9999 0 0 0, 1",
        "a wrap at 16 bits, 64000 65000 464 1464, 3000",
        "a wrap at 16 bits in tenths, 6552.1 6553.1 0.5 1.5, 3",
        "a return to a saved reading, 100000 100001 97000 97001, 2",
        "a fall that isn't known to last, 100 110 5, 10",
        "64-bit counts, 9007199254740993 9007199254740994 9007199254740995, 2"
    })
    void counts(String what, String readings, double expected) {
        var total = new DoubleAdder();
        var rises = new Rises((at, by) -> total.add(by));

        Stream.of(readings.split(" "))
                .forEach(text ->
                        rises.add(0, text.contains(".") ? (Number) Double.valueOf(text) : (Number) Long.valueOf(text)));
        rises.finish();

        assertThat(total.sum()).as(what).isCloseTo(expected, within(1e-9));
    }
}
