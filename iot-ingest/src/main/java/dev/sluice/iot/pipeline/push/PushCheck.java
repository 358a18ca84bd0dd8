package dev.sluice.iot.pipeline.push;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.value.SampleColumns;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks a push against the catalog. It gives each value its point, or marks it as refused or as needing a new one. */
final class PushCheck {

    private final Faults faults;
    private final int maxPoints;
    private final Map<String, Set<String>> newPoints = new HashMap<>();

    PushCheck(Faults faults, int maxPoints) {
        this.faults = faults;
        this.maxPoints = maxPoints;
    }

    /** By device name. */
    Map<String, Set<String>> newPoints() {
        return newPoints;
    }

    /** {@code device} is null if the tenant sees none by that name. */
    void check(TenantId tenant, @Nullable KnownDevice device, Push.OfDevice values) {
        String fault = device == null ? absence(values.name) : faultOf(tenant, device);
        if (device == null || fault != null) {
            faults.add(values.lineOf(0), "device", requireNonNull(fault));
            IntStream.range(0, values.readings.size()).forEach(i -> values.readings.setPoint(i, Push.REFUSED));
            return;
        }
        for (int i = 0; i < values.readings.size(); i++) {
            PointId known = device.points().get(values.readings.name(i));
            values.readings.setPoint(
                    i, known != null ? known.value() : checkNew(device, values.readings.name(i), values.lineOf(i)));
        }
        if (!device.expressions().isEmpty()) {
            refuseCalculated(device, values);
        }
        if (!values.allTimed()) {
            checkRepeats(values);
        }
    }

    private static String absence(String name) {
        return Names.fault(name)
                .orElse("there is no device " + Problem.quote(name)
                        + ". Create it with PUT /devices/{name} and the protocol push.");
    }

    private static @Nullable String faultOf(TenantId tenant, KnownDevice device) {
        if (!device.owner().id().equals(tenant)) {
            return Problem.quote(device.nameFor(tenant)) + " is shared with you for reading only.";
        }
        if (device.protocol().equals(DeviceDefinition.CALCULATED)) {
            return Problem.quote(device.name()) + " is calculated, so it takes no pushed values.";
        }
        if (!device.protocol().equals(DeviceDefinition.PUSH)) {
            return Problem.quote(device.name()) + " is polled over " + device.protocol()
                    + ", so it takes no pushed values.";
        }
        return device.enabled() ? null : Problem.quote(device.name()) + " is disabled.";
    }

    private void refuseCalculated(KnownDevice device, Push.OfDevice values) {
        for (int i = 0; i < values.readings.size(); i++) {
            if (device.expressions().containsKey(values.readings.name(i))) {
                faults.add(
                        values.lineOf(i),
                        "point",
                        Problem.quote(values.readings.name(i)) + " is calculated, so it takes no pushed values.");
                values.readings.setPoint(i, Push.REFUSED);
            }
        }
    }

    private void checkRepeats(Push.OfDevice values) {
        SampleColumns samples = values.readings.samples();
        var firsts = new HashMap<String, Integer>();
        for (int i = 0; i < samples.size(); i++) {
            Integer first = firsts.putIfAbsent(values.readings.name(i), i);
            if (first != null && (samples.at(first) == Push.UNTIMED || samples.at(i) == Push.UNTIMED)) {
                faults.add(
                        values.lineOf(i),
                        "at",
                        Problem.quote(values.readings.name(i)) + " is also given on line " + values.lineOf(first)
                                + ". A point that is given twice needs at each time.");
                values.readings.setPoint(i, Push.REFUSED);
            }
        }
    }

    private long checkNew(KnownDevice device, String point, long line) {
        Set<String> added = newPoints.computeIfAbsent(device.name(), name -> new HashSet<>());
        if (added.contains(point)) {
            return Push.UNKNOWN;
        }
        if (!PushedPoints.NAME.matcher(point).matches()) {
            faults.add(
                    line,
                    "point",
                    Problem.quote(point)
                            + " must be 1 to 200 characters, with no control character and no space at either end.");
            return Push.REFUSED;
        }
        if (device.points().size() + added.size() >= maxPoints) {
            faults.add(
                    line,
                    "point",
                    Problem.quote(point) + " would take the device past its limit of " + maxPoints + " points.");
            return Push.REFUSED;
        }
        added.add(point);
        return Push.UNKNOWN;
    }
}
