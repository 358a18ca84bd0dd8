package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.catalog.KnownDevice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a push against the catalog, and finds the points that it would create. */
final class PushCheck {

    private final InputErrors errors;
    private final int maxPoints;
    private final Map<String, Set<String>> newPoints = new HashMap<>();

    PushCheck(InputErrors errors, int maxPoints) {
        this.errors = errors;
        this.maxPoints = maxPoints;
    }

    /** By device name. */
    Map<String, Set<String>> newPoints() {
        return newPoints;
    }

    /** {@code values} all name one device, which is null if the tenant sees none by that name. */
    void check(TenantId tenant, @Nullable KnownDevice device, List<PushedValue> values) {
        PushedValue first = values.get(0);
        String name = Problem.quote(first.device());
        if (device == null) {
            errors.add(
                    first.line(),
                    "device",
                    "there is no device " + name + ". Create it with PUT /devices/{name} and the protocol push.");
        } else if (!device.owner().id().equals(tenant)) {
            errors.add(first.line(), "device", name + " is shared with you for reading only.");
        } else if (!device.protocol().equals("push")) {
            errors.add(
                    first.line(),
                    "device",
                    name + " is polled over " + device.protocol() + ", so it takes no pushed values.");
        } else if (!device.enabled()) {
            errors.add(first.line(), "device", name + " is disabled.");
        } else {
            checkPoints(device, values);
        }
    }

    private void checkPoints(KnownDevice device, List<PushedValue> values) {
        boolean allTimed = values.stream().allMatch(value -> value.at() != null);
        var seen = new HashMap<String, PushedValue>();
        for (PushedValue value : values) {
            if (!device.points().containsKey(value.point())) {
                checkNew(device, value);
            }
            PushedValue earlier = allTimed ? null : seen.putIfAbsent(value.point(), value);
            if (earlier != null && (earlier.at() == null || value.at() == null)) {
                errors.add(
                        value.line(),
                        "at",
                        Problem.quote(value.point()) + " is also given on line " + earlier.line()
                                + ". A point that is given twice needs at each time.");
            }
        }
    }

    private void checkNew(KnownDevice device, PushedValue value) {
        Set<String> added = newPoints.computeIfAbsent(device.name(), name -> new HashSet<>());
        if (!added.add(value.point())) {
            return;
        }
        if (!PushedPoints.NAME.matcher(value.point()).matches()) {
            errors.add(
                    value.line(),
                    "point",
                    Problem.quote(value.point())
                            + " must be 1 to 200 characters, with no control character and no space at either end.");
        } else if (device.points().size() + added.size() > maxPoints) {
            errors.add(
                    value.line(),
                    "point",
                    Problem.quote(value.point()) + " would take the device past its limit of " + maxPoints
                            + " points.");
        }
    }
}
