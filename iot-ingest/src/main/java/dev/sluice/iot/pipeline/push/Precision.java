package dev.sluice.iot.pipeline.push;

import dev.sluice.core.problem.Problem;

/** The unit of line protocol's times. */
enum Precision {
    NANOSECONDS,
    MICROSECONDS,
    MILLISECONDS,
    SECONDS,
    MINUTES,
    HOURS;

    static Precision named(String name) {
        return switch (name) {
            case "", "n", "ns" -> NANOSECONDS;
            case "u", "us" -> MICROSECONDS;
            case "ms" -> MILLISECONDS;
            case "s" -> SECONDS;
            case "m" -> MINUTES;
            case "h" -> HOURS;
            default -> throw Problem.invalid("precision", Problem.quote(name) + " is not one of ns, us, ms, s, m, h.");
        };
    }

    long millisOf(long time) {
        return switch (this) {
            case NANOSECONDS -> time / 1_000_000;
            case MICROSECONDS -> time / 1000;
            case MILLISECONDS -> time;
            case SECONDS -> Math.multiplyExact(time, 1000);
            case MINUTES -> Math.multiplyExact(time, 60_000);
            case HOURS -> Math.multiplyExact(time, 3_600_000);
        };
    }
}
