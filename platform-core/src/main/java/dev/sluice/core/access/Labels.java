package dev.sluice.core.access;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Labels such as building:b01. A set of them selects the devices that have them all. */
public final class Labels {

    public static final int MOST = 20;

    /** As Prometheus takes it. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]{0,63}");

    private static final Pattern VALUE = Pattern.compile("(?!\\s)[^\\p{Cc}\\p{Cs}*]{1,100}(?<!\\s)");

    private Labels() {}

    /** Null is none. */
    public static Map<String, String> check(String field, @Nullable Map<String, ? extends @Nullable Object> given) {
        var labels = new TreeMap<String, String>();
        if (given != null) {
            given.forEach((name, value) -> labels.put(checkName(field, name), checkValue(field + "." + name, value)));
        }
        if (labels.size() > MOST) {
            throw Problem.invalid(field, "takes up to " + MOST + " labels.");
        }
        return labels;
    }

    public static String checkName(String field, String name) {
        if (!NAME.matcher(name).matches()) {
            throw Problem.invalid(
                    field,
                    Problem.quote(name)
                            + " must start with a letter, and have up to 64 letters, digits and underscores.");
        }
        return name;
    }

    public static String checkValue(String field, @Nullable Object value) {
        if (value == null
                || value instanceof Map
                || value instanceof Collection
                || !VALUE.matcher(value.toString()).matches()) {
            throw Problem.invalid(
                    field, "must be 1 to 100 characters on one line, with no * and no space at either end.");
        }
        return value.toString();
    }

    /** From the parameter {@code label}, which may be repeated. Spring's own binding would split a value at its commas. */
    public static Map<String, String> inQuery(HttpServletRequest request) {
        var labels = new TreeMap<String, String>();
        for (String pair : requireNonNullElse(request.getParameterValues("label"), new String[0])) {
            String[] parts = pair.split(":", 2);
            if (parts.length < 2 || labels.put(parts[0], parts[1]) != null) {
                throw Problem.invalid(
                        "label", Problem.quote(pair) + " must be like building:b01, with each name once.");
            }
        }
        return check("label", labels);
    }

    public static boolean select(Map<String, String> wanted, Map<String, String> present) {
        return wanted.isEmpty() || present.entrySet().containsAll(wanted.entrySet());
    }

    public static String toJson(Map<String, String> labels) {
        return JsonMapper.shared().writeValueAsString(labels);
    }

    public static Map<String, String> fromJson(String stored) {
        return JsonMapper.shared().readValue(stored, new TypeReference<TreeMap<String, String>>() {});
    }
}
