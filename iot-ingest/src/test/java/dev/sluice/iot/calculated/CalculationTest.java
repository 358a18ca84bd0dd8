package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.Reference;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CalculationTest {

    private static final long MINUTE = 60_000;
    private static final long START = 1_000 * MINUTE;

    private final List<Sample> results = new ArrayList<>();

    /** Each reference has one input, {@code p} of the pushing device that it names. */
    private static Calculation of(String text) {
        var expression = new Expression(text);
        List<String> devices = expression.references().stream()
                .map(Reference::device)
                .distinct()
                .toList();
        List<Binding.Input> inputs = devices.stream()
                .map(name -> new Binding.Input(
                        new VisiblePoint(new PointId(name.charAt(0)), new DeviceId(name.charAt(0)), name, "p"), 1))
                .toList();
        var binding = new Binding(
                new Tenant(new TenantId(1), "acme"),
                new VisiblePoint(new PointId(1), new DeviceId(1), "d", "c"),
                expression,
                inputs,
                expression.references().stream()
                        .map(reference -> List.of(devices.indexOf(reference.device())))
                        .toList(),
                null);
        return new Calculation(
                binding,
                IntStream.range(0, inputs.size())
                        .mapToObj(i -> new InputState(
                                inputs.get(i), PointProfiles.Profile.UNKNOWN, Replays.usesOf(binding, i)))
                        .toList(),
                0);
    }

    private void arrive(Calculation calculation, int input, long minute, long value, long delay) {
        long at = START + minute * MINUTE;
        calculation.offer(input, Samples.good(at, value), at + delay);
        calculation.advance(at + delay, results::add);
    }

    private List<String> story() {
        return results.stream()
                .map(result ->
                        (result.at() - START) / MINUTE + ": " + requireNonNullElse(result.value(), result.reason()))
                .toList();
    }

    @Test
    void aTotalWaitsForAMeterThatReportsTheSameQuarterHourLater() {
        Calculation total = of("point('a', 'p') + point('b', 'p')");

        for (long quarter = 0; quarter < 3; quarter++) {
            arrive(total, 0, 15 * quarter, 10 * quarter, 100);
            total.advance(START + 15 * quarter * MINUTE + quarter * MINUTE, results::add);
            arrive(total, 1, 15 * quarter, quarter, 500 + quarter * 2 * MINUTE);
        }

        assertThat(story()).containsExactly("0: 0", "15: 11", "30: 22");
    }

    @Test
    void anInputThatFallsSilentMakesTheResultBadWithNoFurtherValue() {
        Calculation twice = of("2 * point('a', 'p')");
        LongStream.range(0, 4).forEach(n -> arrive(twice, 0, 2 * n, n, 0));

        twice.advance(START + 16 * MINUTE, results::add);
        assertThat(results).hasSize(4);
        twice.advance(START + 17 * MINUTE, results::add);
        twice.advance(START + 99 * MINUTE, results::add);

        assertThat(story()).endsWith("6: 6", "16: a / p has gone silent");
    }

    @Test
    void aRateIsOverTheTimeThatItsSamplesSpan() {
        Calculation rate = of("rate(point('a', 'p'), '10m')");

        LongStream.range(0, 3).forEach(n -> arrive(rate, 0, 15 * n, 5 * n * n, 0));

        assertThat(story()).containsExactly("0: a / p has no unbroken 10m of values yet", "15: 20", "30: 60");
    }

    @Test
    void unchangedForCountsFromTheLastChange() {
        Calculation flat = of("unchangedFor(point('a', 'p'))");

        LongStream.range(0, 5).forEach(n -> arrive(flat, 0, n, n / 3, 0));

        assertThat(story()).containsExactly("0: 0", "1: 60", "2: 120", "3: 0", "4: 60");
    }

    @Test
    void aFailedReadIsNoChange() {
        Calculation flat = of("unchangedFor(point('a', 'p'))");
        arrive(flat, 0, 0, 21, 0);
        flat.offer(0, new Sample(START + MINUTE, null, Quality.BAD, null), START + MINUTE);
        arrive(flat, 0, 2, 21, 0);

        assertThat(story()).containsExactly("0: 0", "1: a / p is bad", "2: 120");
    }

    @Test
    void aTotalWaitsForMetersThatStampTheStartOfTheirQuarterHour() {
        Calculation total = of("point('a', 'p') + point('b', 'p')");

        for (long quarter = 0; quarter < 3; quarter++) {
            arrive(total, 0, 15 * quarter, 10 * quarter, 15 * MINUTE);
            total.advance(START + 15 * (quarter + 1) * MINUTE + quarter * 10_000, results::add);
            arrive(total, 1, 15 * quarter, quarter, 15 * MINUTE + 500 + quarter * 10_000);
        }

        assertThat(story()).containsExactly("0: 0", "15: 11", "30: 22");
    }

    @Test
    void aFastClockDoesNotMakeTheOtherInputsValuesLate() {
        Calculation total = of("point('a', 'p') + point('b', 'p')");
        arrive(total, 0, 0, 1, 0);
        arrive(total, 1, 0, 10, 0);
        arrive(total, 0, 1, 2, 0);
        total.advance(START + 3 * MINUTE, results::add);

        arrive(total, 1, 6, 20, -3 * MINUTE);
        arrive(total, 0, 4, 3, 0);
        total.advance(START + 6 * MINUTE, results::add);

        assertThat(story()).containsExactly("0: 11", "1: 12", "4: 13", "6: 23");
    }

    @Property(seed = "35", tries = 500)
    void valuesThatComeInOrderGiveWhatHistoryGives(@ForAll long seed) {
        var random = new Random(seed);
        String text = "point('a', 'p') + rate(point('b', 'p'), '3m') + unchangedFor(point('b', 'p'))";
        Calculation live = of(text);
        Calculation replayed = of(text);
        var seen = new ArrayList<Sample>();
        long at = START;
        for (int n = 0; n < 60; n++) {
            at += 1 + random.nextInt(random.nextInt(12) == 0 ? 3_000_000 : 90_000);
            live.advance(at - 1, seen::add);
            for (int input : List.of(List.of(0), List.of(1), List.of(0, 1), List.of(1, 0))
                    .get(random.nextInt(4))) {
                var sample = new Sample(
                        at, (long) random.nextInt(3), random.nextInt(20) == 0 ? Quality.BAD : Quality.GOOD, null);
                live.offer(input, sample, at);
                replayed.offer(input, sample, 0);
            }
            live.advance(at, seen::add);
        }
        long end = at + 1000 * MINUTE;
        live.advance(end, seen::add);
        var expected = new ArrayList<Sample>();
        replayed.replay(end, expected::add);

        assertThat(seen).isEqualTo(expected);
    }
}
