package dev.sluice.iot.driver.modbus;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Decides which requests fetch a set of spans. */
final class Planner {

    private static final Comparator<Span> BY_ADDRESS =
            Comparator.comparing(Span::table).thenComparingInt(Span::start).thenComparingInt(Span::count);

    private Planner() {}

    /** Merges spans within the limits. A value is never split: one wider than the limit is read whole, alone. */
    static List<Read> plan(Collection<Span> wanted, ReadLimits limits) {
        List<Span> spans = wanted.stream()
                .flatMap(span ->
                        span.count() > limits.of(span.table()) && !span.parts().isEmpty()
                                ? span.parts().stream()
                                : Stream.of(span))
                .flatMap(span -> limits.maxGap() == 0 && hasGap(span) && !isCovered(span, wanted)
                        ? span.parts().stream()
                        : Stream.of(span))
                .distinct()
                .sorted(BY_ADDRESS)
                .toList();
        var reads = new ArrayList<Read>();
        int from = 0;
        while (from < spans.size()) {
            Span first = spans.get(from);
            int end = first.end();
            int to = from + 1;
            for (; to < spans.size(); to++) {
                Span next = spans.get(to);
                boolean fits = next.table() == first.table()
                        && next.start() - end <= limits.maxGap()
                        && Math.max(end, next.end()) - first.start() <= limits.of(first.table());
                if (!fits) {
                    break;
                }
                end = Math.max(end, next.end());
            }
            reads.add(Read.of(spans.subList(from, to)));
            from = to;
        }
        return reads;
    }

    /** Smaller reads to try in place of one that the unit refused, or none if it is a single value. */
    static List<Read> split(Read refused) {
        List<Span> spans = refused.spans();
        if (spans.size() == 1) {
            return spans.get(0).parts().stream()
                    .map(part -> Read.of(List.of(part)))
                    .toList();
        }
        // The widest gap most likely hides the missing register. With no gap, halving finds it soonest.
        int cut = spans.size() / 2;
        int widest = 0;
        int end = spans.get(0).end();
        for (int i = 1; i < spans.size(); i++) {
            if (spans.get(i).start() - end > widest) {
                widest = spans.get(i).start() - end;
                cut = i;
            }
            end = Math.max(end, spans.get(i).end());
        }
        return List.of(Read.of(spans.subList(0, cut)), Read.of(spans.subList(cut, spans.size())));
    }

    private static boolean hasGap(Span span) {
        return !span.parts().isEmpty()
                && span.parts().stream().mapToInt(Span::count).sum() < span.count();
    }

    /** Whether every address in the span belongs to some listed value. */
    private static boolean isCovered(Span span, Collection<Span> wanted) {
        var listed = new BitSet();
        wanted.stream()
                .flatMap(other -> other.parts().isEmpty() ? Stream.of(other) : other.parts().stream())
                .filter(value -> value.table() == span.table())
                .forEach(value -> listed.set(value.start(), value.end()));
        return listed.nextClearBit(span.start()) >= span.end();
    }
}
