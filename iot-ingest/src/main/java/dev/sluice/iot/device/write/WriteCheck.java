package dev.sluice.iot.device.write;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceStore;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Drivers;
import java.util.HashMap;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Finds what a write would send to which point, or why it can't be sent. It stores nothing. */
@Component
public class WriteCheck {

    public sealed interface Result {}

    /** {@code value} holds no state's name any more. */
    public record Allowed(Device device, Point point, JsonNode value, int priority) implements Result {}

    public record Denied(WriteOutcome outcome) implements Result {}

    private final DeviceStore devices;
    private final PointStore points;
    private final Drivers drivers;

    WriteCheck(DeviceStore devices, PointStore points, Drivers drivers) {
        this.devices = devices;
        this.points = points;
        this.drivers = drivers;
    }

    /** For the writes of one call, whose devices it looks up once. */
    public Function<WriteRequest, Result> of(Tenant tenant) {
        var known = new HashMap<String, Optional<Device>>();
        return request -> known.computeIfAbsent(request.device(), name -> devices.find(tenant, name))
                .map(device -> check(device, request))
                .orElseGet(() -> denied(
                        WriteFailure.UNKNOWN_DEVICE,
                        "This tenant owns no device " + Problem.quote(request.device()) + "."));
    }

    private Result check(Device device, WriteRequest request) {
        Point point = points.find(device.id(), request.point()).orElse(null);
        if (point == null) {
            return denied(
                    WriteFailure.UNKNOWN_POINT, "The device has no point " + Problem.quote(request.point()) + ".");
        }
        JsonNode value;
        try {
            value = WriteRules.withoutStateName(point.definition(), request.value());
        } catch (DeviceException e) {
            return denied(WriteFailure.INVALID_VALUE, WriteRules.sentence(e.reason()));
        }
        Optional<WriteOutcome> refusal = WriteRules.refusal(point.definition(), value);
        if (refusal.isPresent()) {
            return new Denied(refusal.get());
        }
        if (!device.definition().enabled()) {
            return denied(WriteFailure.DEVICE_DISABLED, "The device is disabled.");
        }
        Optional<Driver> prioritising =
                drivers.find(device.definition().protocol()).filter(Driver::hasPriorities);
        if (value.isNull() && prioritising.isEmpty()) {
            return denied(
                    WriteFailure.INVALID_VALUE,
                    "A " + device.definition().protocol()
                            + " point has no priority to release. Write the previous value instead.");
        }
        // Without priorities every write goes to the same place, so all are ordered as one.
        int priority = prioritising
                .flatMap(driver ->
                        Optional.ofNullable(request.priority()).or(() -> driver.writePriority(point.definition())))
                .orElse(WriteRequest.LOWEST_PRIORITY);
        return new Allowed(device, point, value, priority);
    }

    private static Result denied(WriteFailure failure, String error) {
        return new Denied(WriteOutcome.failed(failure, error));
    }
}
