package dev.sluice.iot.history.query;

import dev.sluice.iot.history.Seam;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The units that a point has had. */
public final class PointUnits {
    /** Of what is measured and not counted, as symbols and as BACnet's names. */
    private static final Pattern NOT_COUNTED = Pattern.compile(
            "(?i)[kmgµ]?(w|va|var|v|a|hz|pa|bar)|° ?[cf]|deg ?[cf]|% ?(rh)?|ppm|lu?x|rpm|psi|gpm|cfm|.+/ ?(h|hr|min|s)"
                    + "|(kilo|mega|milli)?(watts|volts|amperes|hertz|pascals)|percent.*|degrees-.*|.*-per-(hour|minute|second)");

    private final @Nullable String present;

    /** By when it ended. */
    private final NavigableMap<Long, String> former = new TreeMap<>();

    PointUnits(@Nullable String present, List<Seam> seams) {
        this.present = present;
        for (Seam seam : seams) {
            if (seam instanceof Seam.Rescaled rescaled && rescaled.unitBefore() != null) {
                former.putIfAbsent(seam.at(), rescaled.unitBefore());
            }
        }
    }

    @Nullable
    String at(long time) {
        Map.Entry<Long, String> next = former.higherEntry(time);
        return next == null ? present : next.getValue();
    }

    boolean changedBetween(long from, long to) {
        return from < to && !former.subMap(from, false, to, true).isEmpty();
    }

    public static boolean isNotCounted(@Nullable String unit) {
        return unit != null && NOT_COUNTED.matcher(unit).matches();
    }

    /** Kilowatts give kWh, and m³/h gives m³. */
    public static String timesHours(String unit) {
        if (unit.endsWith("/h")) {
            return unit.substring(0, unit.length() - 2);
        }
        return unit + (unit.matches("[kmMG]?(W|VA|var|A)") ? "h" : "·h");
    }
}
