package dev.sluice.core.wire;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Some hours of the week on a zone's clock, such as {@code Mon-Fri 08:00-18:00, Sat 09:00-12:00}, or {@code 22:00-06:00} for every day. */
public final class Hours {

    private static final int DAY = 24 * 60;
    private static final int WEEK = 7 * DAY;
    private static final List<String> DAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat", "sun");
    private static final Pattern PART = Pattern.compile(
            "(?:(\\p{Alpha}{3})(?: ?- ?(\\p{Alpha}{3}))? +)?(\\d\\d?):([0-5]\\d) ?- ?(\\d\\d?):([0-5]\\d)");

    /** The minutes of the week, from Monday. */
    private final BitSet minutes = new BitSet(WEEK);

    private final String text;
    private final ZoneId zone;

    /** Throws a {@link Problem} about {@code field}. Hours that pass midnight belong to the day on which they begin. */
    public Hours(String field, String text, ZoneId zone) {
        this.text = text;
        this.zone = zone;
        if (text.length() > 500) {
            throw Problem.invalid(field, "is over the limit of 500 characters.");
        }
        for (String part : text.split(",", -1)) {
            Matcher found = PART.matcher(part.strip());
            if (!found.matches() || !add(found)) {
                throw Problem.invalid(
                        field,
                        Problem.quote(part.strip())
                                + " is not like Mon-Fri 08:00-18:00, Sat 09:00-12:00 or 22:00-06:00. A whole day is 00:00-24:00.");
            }
        }
    }

    public String text() {
        return text;
    }

    public ZoneId zone() {
        return zone;
    }

    public boolean contains(Instant time) {
        return minutes.get(minuteOf(time));
    }

    /** The first moment from this one on that lies within them. */
    public Instant firstFrom(Instant time) {
        return firstIn(minutes, time);
    }

    /** The first moment from this one on that lies outside them, if any does. */
    public Optional<Instant> endFrom(Instant time) {
        BitSet others = (BitSet) minutes.clone();
        others.flip(0, WEEK);
        return others.isEmpty() ? Optional.empty() : Optional.of(firstIn(others, time));
    }

    private Instant firstIn(BitSet wanted, Instant time) {
        Instant next = time;
        while (!wanted.get(minuteOf(next))) {
            int minute = minuteOf(next);
            int opening = wanted.nextSetBit(minute) >= 0 ? wanted.nextSetBit(minute) : WEEK + wanted.nextSetBit(0);
            Instant ifClocksStay =
                    next.truncatedTo(ChronoUnit.MINUTES).plus(Duration.ofMinutes((long) opening - minute));
            ZoneOffsetTransition change = zone.getRules().nextTransition(next);
            next = change != null && change.getInstant().isBefore(ifClocksStay) ? change.getInstant() : ifClocksStay;
        }
        return next;
    }

    private int minuteOf(Instant time) {
        LocalDateTime local = LocalDateTime.ofInstant(time, zone);
        return (local.getDayOfWeek().getValue() - 1) * DAY + local.getHour() * 60 + local.getMinute();
    }

    /** False for days or times that don't exist. */
    private boolean add(Matcher part) {
        int first = part.group(1) == null ? 0 : dayOf(part.group(1));
        int last = part.group(1) == null ? DAYS.size() - 1 : dayOf(requireNonNullElse(part.group(2), part.group(1)));
        int from = Integer.parseInt(part.group(3)) * 60 + Integer.parseInt(part.group(4));
        int to = Integer.parseInt(part.group(5)) * 60 + Integer.parseInt(part.group(6));
        if (first < 0 || last < 0 || from >= DAY || to > DAY || from == to) {
            return false;
        }
        int length = to > from ? to - from : to + DAY - from;
        for (int day = first; day <= first + Math.floorMod(last - first, DAYS.size()); day++) {
            int start = (day * DAY + from) % WEEK;
            minutes.set(start, Math.min(start + length, WEEK));
            minutes.set(0, Math.max(0, start + length - WEEK));
        }
        return true;
    }

    private static int dayOf(String name) {
        return DAYS.indexOf(name.toLowerCase(Locale.ROOT));
    }
}
