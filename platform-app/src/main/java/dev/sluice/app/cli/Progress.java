package dev.sluice.app.cli;

import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Shows how far a group is: as a bar that redraws itself on a terminal, and elsewhere as a line now and then. */
final class Progress {
    private static final int BAR = 20;
    private static final long RATE_OVER = TimeUnit.SECONDS.toNanos(10);
    private static final long LINE_EVERY = TimeUnit.SECONDS.toNanos(5);

    private record Reading(long at, long done) {}

    private final PrintWriter out;
    private final boolean terminal;
    private final Deque<Reading> recent = new ArrayDeque<>();
    private @Nullable Long printedAt;

    Progress(PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    void show(JsonNode group, long now, boolean last) {
        long total = group.path("total").asLong();
        long done = total - group.path("pending").asLong();
        recent.add(new Reading(now, done));
        while (recent.size() > 2 && now - recent.element().at() > RATE_OVER) {
            recent.remove();
        }
        String text = last
                ? outcome(group)
                : String.format(
                        Locale.ROOT,
                        "%,d of %,d, %,d failed%s",
                        done,
                        total,
                        group.path("failed").asLong(),
                        pace(group));
        if (terminal) {
            int filled = (int) (BAR * done / Math.max(1, total));
            out.print("\r[" + "#".repeat(filled) + "-".repeat(BAR - filled) + "] " + text + "\u001b[K"
                    + (last ? "\n" : ""));
            out.flush();
        } else if (last || printedAt == null || now - printedAt >= LINE_EVERY) {
            out.println(text);
            printedAt = now;
        }
    }

    private String pace(JsonNode group) {
        Reading first = recent.getFirst();
        Reading newest = recent.getLast();
        if (newest.done() <= first.done() || !group.path("status").asString().equals("running")) {
            return ", " + stateOf(group);
        }
        double rate = 1e9 * (double) (newest.done() - first.done()) / (double) (newest.at() - first.at());
        long seconds = (long) Math.ceil((double) group.path("pending").asLong() / rate);
        return String.format(
                Locale.ROOT,
                rate < 10 ? ", %.1f/s, %d:%02d left" : ", %,.0f/s, %d:%02d left",
                rate,
                seconds / 60,
                seconds % 60);
    }

    private static String outcome(JsonNode group) {
        return stateOf(group) + ": "
                + Stream.of("succeeded", "failed", "cancelled", "pending")
                        .filter(part ->
                                part.equals("succeeded") || group.path(part).asLong() > 0)
                        .map(part -> String.format(
                                Locale.ROOT, "%,d %s", group.path(part).asLong(), part))
                        .collect(Collectors.joining(", "));
    }

    private static String stateOf(JsonNode group) {
        return group.path("status").asString()
                + (group.hasNonNull("waitingReason")
                        ? " (" + group.path("waitingReason").asString() + ")"
                        : "");
    }
}
