package dev.sluice.bulk.group;

import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The W3C header that ties a group's calls to its submission. */
public final class Traceparent {
    private static final Pattern VALID =
            Pattern.compile("(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}");

    private Traceparent() {}

    /** The request's own span where traces are exported, and otherwise its header. The standard has a malformed one ignored. */
    public static @Nullable String ofRequest(@Nullable String header, Optional<Tracer> tracer) {
        String given = header != null && VALID.matcher(header).matches() ? header : null;
        return tracer.map(Tracer::currentSpan)
                .map(span -> format(span.context()))
                .orElse(given);
    }

    public static String format(TraceContext span) {
        return "00-" + span.traceId() + "-" + span.spanId() + (Boolean.TRUE.equals(span.sampled()) ? "-01" : "-00");
    }

    public static TraceContext parse(String valid, Tracer tracer) {
        String[] parts = valid.split("-");
        return tracer.traceContextBuilder()
                .traceId(parts[1])
                .spanId(parts[2])
                .sampled(Integer.parseInt(parts[3], 16) % 2 == 1)
                .build();
    }
}
