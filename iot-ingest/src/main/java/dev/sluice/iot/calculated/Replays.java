package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.expression.Reference;
import dev.sluice.iot.history.PointHistories;
import dev.sluice.iot.history.PointHistory;
import dev.sluice.iot.history.PointProfiles;
import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Sets calculations up from history. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class Replays {

    private static final int SAMPLES_AT_ONCE = 30_000;
    static final long BYTES_AT_ONCE = 300L * SAMPLES_AT_ONCE;
    private static final long LONGEST_STRETCH = Duration.ofDays(1).toMillis();

    /** A calculation that has been offered every sample before {@code until}. */
    record Loaded(Calculation calculation, long until) {}

    /** The results from some time up to, but not including, {@code until}. */
    record Stretch(List<Sample> results, long until) {}

    /** What makes history's results before {@code until} those of a replay. It {@code mayGoOn} unless their last results agree. */
    record Difference(List<Sample> outdated, List<Sample> missing, long until, boolean mayGoOn) {
        boolean isEmpty() {
            return outdated.isEmpty() && missing.isEmpty();
        }
    }

    /** Gives an input what lies before a range, and keeps what lies within it. */
    private static final class Reader implements PointHistory.SampleReader {
        private final @Nullable InputState state;
        private final long from;
        private final int most;
        private final List<Sample> within = new ArrayList<>();
        private long until;

        Reader(@Nullable InputState state, long from, long to, int most) {
            this.state = state;
            this.from = from;
            this.until = to;
            this.most = most;
        }

        @Override
        public double preparedness() {
            return state == null || state.knowsEnough() ? 1 : 0;
        }

        @Override
        public boolean test(Sample sample) {
            if (sample.at() < from) {
                if (state != null) {
                    state.take(sample);
                }
                return true;
            }
            if (within.size() == most) {
                until = Math.min(until, sample.at());
            }
            return sample.at() < until && within.add(sample);
        }
    }

    private final PointHistories histories;
    private final PointProfiles profiles;

    Replays(PointHistories histories, PointProfiles profiles) {
        this.histories = histories;
        this.profiles = profiles;
    }

    /** Goes as far towards {@code to} as one turn's memory allows. */
    Stretch results(Binding binding, long from, long to) {
        Loaded loaded = load(Map.of(binding, from), Math.min(to, from + LONGEST_STRETCH), 0)
                .get(0);
        var results = new ArrayList<Sample>();
        loaded.calculation().replay(loaded.until(), results::add);
        return new Stretch(results, loaded.until());
    }

    /** The same, held against what history has. */
    Difference difference(Binding binding, long from, long to) {
        Stretch stretch = results(binding, from, to);
        Reader stored = histories
                .open(new long[] {binding.id()}, from, stretch.until(), false)
                .apply(binding.id())
                .read(from, () -> new Reader(null, from, stretch.until(), 2 * SAMPLES_AT_ONCE));
        Set<Sample> right = Set.copyOf(stretch.results());
        Set<Sample> present = Set.copyOf(stored.within);
        List<Sample> results = stretch.results();
        boolean agree = !results.isEmpty()
                && !stored.within.isEmpty()
                && results.get(results.size() - 1).equals(stored.within.get(stored.within.size() - 1));
        return new Difference(
                stored.within.stream().filter(sample -> !right.contains(sample)).toList(),
                results.stream()
                        .filter(sample -> sample.at() < stored.until && !present.contains(sample))
                        .toList(),
                stored.until,
                !agree);
    }

    /** Each binding has its own start. The samples count as having arrived {@code now}. */
    List<Loaded> load(Map<Binding, Long> starts, long to, long now) {
        long[] points = starts.keySet().stream()
                .flatMap(binding -> binding.inputs().stream())
                .mapToLong(Binding.Input::id)
                .distinct()
                .toArray();
        LongFunction<PointProfiles.Profile> profile = profiles.of(points);
        LongFunction<PointHistory> history = histories.open(points, Collections.min(starts.values()), to, false);
        return starts.entrySet().stream()
                .map(start -> {
                    Binding binding = start.getKey();
                    long from = start.getValue();
                    var readers = new ArrayList<Reader>();
                    for (Binding.Input input : binding.inputs()) {
                        List<Reference> uses = usesOf(binding, readers.size());
                        readers.add(history.apply(input.id())
                                .read(
                                        from,
                                        () -> new Reader(
                                                new InputState(input, profile.apply(input.id()), uses),
                                                from,
                                                to,
                                                SAMPLES_AT_ONCE
                                                        / binding.inputs().size())));
                    }
                    var calculation = new Calculation(
                            binding,
                            readers.stream()
                                    .map(reader -> requireNonNull(reader.state))
                                    .toList(),
                            from - 1);
                    long until = readers.stream()
                            .mapToLong(reader -> reader.until)
                            .min()
                            .orElse(to);
                    IntStream.range(0, readers.size())
                            .forEach(place -> readers.get(place).within.stream()
                                    .filter(sample -> sample.at() < until)
                                    .forEach(sample -> calculation.offer(place, sample, now)));
                    return new Loaded(calculation, until);
                })
                .toList();
    }

    static List<Reference> usesOf(Binding binding, int input) {
        return IntStream.range(0, binding.operands().size())
                .filter(i -> binding.operands().get(i).contains(input))
                .mapToObj(binding.expression().references()::get)
                .toList();
    }
}
