package dev.sluice.iot.calculated;

import dev.sluice.iot.expression.NoResult;
import dev.sluice.iot.expression.Operands;
import dev.sluice.iot.expression.Reference;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one point's inputs into results, in order of measurement time: one for each time at which an input has a sample. No I/O. */
final class Calculation {

    /** How long a time waits for an input that was measured together with the others last time. */
    private static final long SHORTEST_WAIT = Duration.ofSeconds(1).toMillis();

    private static final long LONGEST_WAIT = Duration.ofMinutes(5).toMillis();

    /** A total of more devices than this has at most one result in each slot, or its cost would grow with their square. */
    private static final int MANY_DEVICES = 10;

    private static final long SLOT = 100;

    /** The samples of one time, by the place of their input. */
    private record Round(long arrivedAt, Map<Integer, Sample> samples) {}

    private final Binding binding;
    private final List<InputState> inputs;
    private final boolean thinsOut;
    private final NavigableMap<Long, Round> pending = new TreeMap<>();
    private long settledAt;
    private @Nullable Sample result;
    private boolean outdated;

    /** What to add to the present time to get that of the inputs, whose clocks may be off. */
    private long clockOffset;

    /** The inputs have seen every sample up to {@code settledAt}. */
    Calculation(Binding binding, List<InputState> inputs, long settledAt) {
        this.binding = binding;
        this.inputs = inputs;
        this.settledAt = settledAt;
        this.thinsOut = binding.inputs().stream()
                        .map(input -> input.point().device())
                        .distinct()
                        .count()
                > MANY_DEVICES;
        this.result = newestInputAt() == Long.MIN_VALUE ? null : evaluate(settledAt);
    }

    Binding binding() {
        return binding;
    }

    long settledAt() {
        return settledAt;
    }

    long newestInputAt() {
        return inputs.stream().mapToLong(InputState::lastAt).max().orElse(Long.MIN_VALUE);
    }

    /** Goes live after {@code published}, the last result that anyone has seen. It may be of another expression. */
    void resume(@Nullable Sample published, long now) {
        result = published;
        outdated = published != null || newestInputAt() != Long.MIN_VALUE;
        long newest = pending.isEmpty() ? newestInputAt() : pending.lastKey();
        clockOffset = newest == Long.MIN_VALUE ? 0 : newest - now;
        // With no sample since, a later time would only make the next ones late.
        settledAt = Math.max(newestInputAt(), published == null ? Long.MIN_VALUE : published.at());
    }

    /** Returns whether it is news for a time that has its result already. */
    boolean offer(int input, Sample sample, long now) {
        if (sample.at() > settledAt) {
            if (pending.isEmpty() || sample.at() > pending.lastKey()) {
                clockOffset = sample.at() - now;
            }
            pending.computeIfAbsent(sample.at(), at -> new Round(now, new HashMap<>(4)))
                    .samples()
                    .putIfAbsent(input, sample);
            return false;
        }
        boolean news = inputs.get(input).take(sample);
        if (news) {
            outdated = true;
            clockOffset = Math.max(clockOffset, sample.at() - now);
        }
        return news;
    }

    /** Gives the results that are due at the present time. */
    void advance(long now, Consumer<Sample> results) {
        while (!pending.isEmpty()
                && now >= dueAt(pending.firstKey(), pending.firstEntry().getValue())) {
            settleNext(results);
        }
        if (pending.isEmpty()) {
            amend(results);
            noteSilence(now + Math.min(clockOffset, 0), results);
        }
    }

    /** For history: gives every result before {@code until}, and waits for nothing. */
    void replay(long until, Consumer<Sample> results) {
        while (!pending.isEmpty() && pending.firstKey() < until) {
            settleNext(results);
        }
        noteSilence(until, results);
    }

    /** Whether {@link #advance} may have something to do without a further sample. */
    boolean isWaiting() {
        return !pending.isEmpty();
    }

    Sample evaluate(long at) {
        try {
            if (binding.fault() != null) {
                throw new NoResult(binding.fault());
            }
            List<Reference> references = binding.expression().references();
            var operands = new ArrayList<Object>(references.size());
            for (Reference reference : references) {
                operands.add(operand(reference, binding.operands().get(operands.size()), at));
            }
            String doubt = doubt();
            return new Sample(
                    at,
                    binding.expression().evaluate(operands),
                    doubt == null ? Quality.GOOD : Quality.UNCERTAIN,
                    doubt);
        } catch (NoResult e) {
            return new Sample(at, null, Quality.BAD, e.reason());
        }
    }

    private Object operand(Reference reference, List<Integer> places, long at) {
        if (!reference.isPattern()) {
            return inputs.get(places.get(0)).operand(reference, at);
        }
        return reference.combine(places.stream()
                .map(place -> Operands.number(inputs.get(place).operand(reference, at)))
                .toList());
    }

    private @Nullable String doubt() {
        for (InputState input : inputs) {
            if (input.doubt() != null) {
                return input.doubt();
            }
        }
        return null;
    }

    private void settleNext(Consumer<Sample> results) {
        Map.Entry<Long, Round> next = pending.pollFirstEntry();
        long at = next.getKey();
        noteSilence(at, results);
        next.getValue().samples().forEach((input, sample) -> inputs.get(input).take(sample));
        settledAt = at;
        outdated = thinsOut && !pending.isEmpty() && pending.firstKey() / SLOT == at / SLOT;
        if (!outdated) {
            publish(evaluate(at), results);
        }
    }

    /** A published result can't be taken back, so news about its time counts from the next millisecond. */
    private void amend(Consumer<Sample> results) {
        if (outdated) {
            Sample next = evaluate(result == null ? settledAt : Math.max(settledAt, result.at() + 1));
            outdated = false;
            if (result == null
                    || !next.equals(new Sample(next.at(), result.value(), result.quality(), result.reason()))) {
                publish(next, results);
            }
        }
    }

    private void noteSilence(long before, Consumer<Sample> results) {
        long silentFrom = Long.MAX_VALUE;
        for (InputState input : inputs) {
            silentFrom = Math.min(silentFrom, input.silentFrom());
        }
        if (silentFrom < before && silentFrom > settledAt && result != null && result.quality() != Quality.BAD) {
            publish(evaluate(silentFrom), results);
        }
    }

    private void publish(Sample next, Consumer<Sample> results) {
        result = next;
        settledAt = next.at();
        results.accept(next);
    }

    /** Meters that report for the same quarter hour arrive one by one, and their total must wait for the last. */
    private long dueAt(long at, Round round) {
        if (round.samples().size() == inputs.size()) {
            return Long.MIN_VALUE;
        }
        // A sample from a fast clock waits for its time, since the others have yet to report for it.
        long due = at;
        InputState reporter = inputs.get(round.samples().keySet().iterator().next());
        for (int i = 0; i < inputs.size(); i++) {
            InputState other = inputs.get(i);
            if (other.lastAt() == reporter.lastAt() && !other.isPolledWith(reporter) && !hasPending(i)) {
                boolean mayStraggle = !other.isOnDeviceOf(reporter) && other.lastAt() != Long.MIN_VALUE;
                long patience = mayStraggle ? Math.min(other.stepTo(at) / 2, LONGEST_WAIT) : 0;
                due = Math.max(due, round.arrivedAt() + Math.max(patience, SHORTEST_WAIT));
            }
        }
        return due;
    }

    /** It looks at the next few times only, since the others' backlog may be long. */
    private boolean hasPending(int input) {
        return pending.values().stream()
                .limit(4)
                .anyMatch(round -> round.samples().containsKey(input));
    }
}
