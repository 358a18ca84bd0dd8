package dev.sluice.iot.pipeline.push;

import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A line's measurement and tags, as the names of a device and its points. */
record SeriesKey(String device, String beforeField, String afterField) {

    private static final String DEVICE = "device";
    private static final Pattern COMMA = Pattern.compile("(?<!\\\\),");
    private static final Pattern EQUALS = Pattern.compile("(?<!\\\\)=");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?=[, =])");

    /** Throws an {@link IllegalArgumentException} that says what is wrong. */
    static SeriesKey parse(String text) {
        List<String> parts = List.of(COMMA.split(text, -1));
        String measurement = unescape(parts.get(0));
        if (measurement.isEmpty()) {
            throw new IllegalArgumentException("the line starts with no measurement.");
        }
        // Sorted, so that the order in which a client writes them makes no other point.
        var tags = new TreeMap<String, String>();
        for (String tag : parts.subList(1, parts.size())) {
            String[] sides = EQUALS.split(tag, -1);
            if (sides.length != 2 || sides[0].isEmpty() || sides[1].isEmpty()) {
                throw new IllegalArgumentException(Problem.quote(tag) + " is no tag, such as room=kitchen.");
            }
            if (tags.put(unescape(sides[0]), unescape(sides[1])) != null) {
                throw new IllegalArgumentException("the tag " + Problem.quote(sides[0]) + " is given twice.");
            }
        }
        String device = tags.remove(DEVICE);
        String others = tags.entrySet().stream()
                .map(tag -> "," + tag.getKey() + "=" + tag.getValue())
                .collect(Collectors.joining());
        return device == null
                ? new SeriesKey(measurement, "", others)
                : new SeriesKey(device, measurement + ".", others);
    }

    static String unescape(String name) {
        return name.indexOf('\\') < 0 ? name : ESCAPE.matcher(name).replaceAll("");
    }

    String pointOf(String field) {
        return beforeField + field + afterField;
    }
}
