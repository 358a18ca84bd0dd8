package dev.sluice.iot.alarm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.WireFormat;
import dev.sluice.core.wire.WireNames;
import java.math.BigDecimal;
import java.math.MathContext;
import java.net.URI;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.json.JsonMapper;

/** Puts the alarms of one rule into words. */
final class AlarmMessage {
    static final int MOST_ALARMS = 500;

    private static final int MOST_LINES = 10;
    private static final int MOST_BYTES_LISTED = 180_000;
    private static final JsonMapper JSON = WireFormat.mapper();
    private static final MathContext DIGITS = new MathContext(10);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("d MMM yyyy HH:mm:ss z", Locale.UK);

    private AlarmMessage() {}

    /** {@code alarms} are the first of {@code count}. */
    static Map<String, Object> itemOf(
            AlarmRule rule, NotifyStep step, NoticeKind kind, List<Alarm> alarms, int count, URI publicUrl) {
        String subject = subject(rule, step, kind, alarms.get(0), count);
        var lines = new ArrayList<>(List.of(subject));
        if (kind == NoticeKind.LATE) {
            lines.add("Found in values that arrived late, and already over:");
        }
        alarms.stream().limit(MOST_LINES).forEach(alarm -> lines.add(line(rule, alarm)));
        if (count > MOST_LINES) {
            lines.add("and " + (count - MOST_LINES) + " more.");
        }
        if (rule.message() != null && kind == NoticeKind.RAISED) {
            lines.add(rule.message());
        }
        lines.add(publicUrl + "/#/alarms?q=" + UriUtils.encode(rule.name(), UTF_8));
        var item = new LinkedHashMap<String, Object>();
        item.put("text", String.join("\n", lines));
        item.put("subject", subject);
        item.put("severity", rule.severity());
        item.put("rule", rule.name());
        item.put("event", kind);
        item.put("message", requireNonNullElse(rule.message(), ""));
        item.put("alarms", fitting(alarms));
        item.putAll(requireNonNullElse(step.item(), Map.of()));
        return item;
    }

    private static String subject(AlarmRule rule, NotifyStep step, NoticeKind kind, Alarm first, int count) {
        String severity = StringUtils.capitalize(WireNames.of(rule.severity()));
        String where = count == 1 ? placeOf(first) : count + (first.point() == null ? " devices" : " alarms");
        String waited = step.delay().isZero() ? "" : ", not acknowledged after " + Durations.format(step.delay());
        return switch (kind) {
            case RAISED -> severity + ": " + rule.name() + ", " + where + waited;
            case LATE -> severity + ": " + rule.name() + ", " + count + (count == 1 ? " late alarm" : " late alarms");
            case CLEARED -> "All clear: " + rule.name() + ", " + where;
        };
    }

    private static String line(AlarmRule rule, Alarm alarm) {
        DateTimeFormatter time = TIME.withZone(rule.timeZone());
        String cleared = alarm.clearedAt() == null ? "" : " It cleared at " + time.format(alarm.clearedAt()) + ".";
        String end = alarm.withdrawn() == null ? cleared : " Values that arrived since show that it was no alarm.";
        return placeOf(alarm) + " " + finding(rule.trigger(), alarm) + ", at " + time.format(alarm.raisedAt()) + "."
                + end + heldBack(alarm.holdsBack());
    }

    private static String heldBack(Alarm.@Nullable HeldBack held) {
        if (held == null) {
            return "";
        }
        List<String> devices =
                held.alarms().stream().map(Alarm.Follower::device).distinct().toList();
        return " It holds back " + held.count() + (held.count() == 1 ? " alarm, on " : " alarms, on ")
                + String.join(", ", devices.subList(0, Math.min(devices.size(), MOST_LINES)))
                + (devices.size() > MOST_LINES ? " and others." : ".");
    }

    private static String finding(Trigger trigger, Alarm alarm) {
        String value = requireNonNullElse(alarm.valueText(), shown(alarm.value(), alarm.unit()));
        return switch (trigger.condition()) {
            case ABOVE, BELOW ->
                "was " + value + ", " + WireNames.of(trigger.condition()) + " "
                        + shown(trigger.threshold(), alarm.unit());
            case EQUALS -> "was " + value;
            case STALE ->
                "had sent nothing for " + Durations.format(Duration.ofMillis(trigger.delay()))
                        + (alarm.value() == null ? "" : " after " + value);
            case BAD_QUALITY -> "had a bad reading";
            case OFFLINE -> "was offline (" + value + ")";
        };
    }

    private static String placeOf(Alarm alarm) {
        return (alarm.site() == null ? "" : "site ")
                + alarm.device()
                + (alarm.point() == null ? "" : " / " + alarm.point());
    }

    /** A device's text stays on its line, so that it can't pass for a line of the message. */
    private static String shown(@Nullable Object value, @Nullable String unit) {
        String text = value instanceof Double number
                ? BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros().toPlainString()
                : String.valueOf(value);
        return Problem.shorten((text + (unit == null || !(value instanceof Number) ? "" : " " + unit))
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "));
    }

    /** An item has a largest size. */
    private static List<Alarm> fitting(List<Alarm> alarms) {
        var listed = new ArrayList<Alarm>();
        long bytes = 0;
        for (Alarm alarm : alarms) {
            bytes += JSON.writeValueAsBytes(alarm).length;
            if (bytes <= MOST_BYTES_LISTED) {
                listed.add(alarm);
            }
        }
        return listed;
    }
}
