package dev.sluice.iot.subscription.durable;

import dev.sluice.core.problem.Problem;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks the ids that clients send back, which scripts then take as they are. */
final class DeliveryIds {

    private static final int MAX_IDS = 1000;
    private static final Pattern ENTRY = Pattern.compile("\\d{1,15}-\\d{1,9}");
    private static final Pattern DELIVERY = Pattern.compile("[ra]?" + ENTRY.pattern());

    private DeliveryIds() {}

    static List<String> deliveries(@Nullable List<String> ids) {
        return check(ids, DELIVERY, "a pull");
    }

    static List<String> deadLetters(@Nullable List<String> ids) {
        return check(ids, ENTRY, "the list of dead letters");
    }

    private static List<String> check(@Nullable List<String> ids, Pattern form, String source) {
        if (ids == null || ids.size() > MAX_IDS) {
            throw Problem.invalid("ids", "must list up to " + MAX_IDS + " ids from " + source + ".");
        }
        for (String id : ids) {
            if (id == null || !form.matcher(id).matches()) {
                throw Problem.invalid("ids", Problem.quote(id) + " is not an id from " + source + ".");
            }
        }
        return ids;
    }
}
