package dev.sluice.iot.device.write;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * A stored write.
 *
 * @param revision the device's, when the row was read
 * @param sentBefore whether an earlier attempt may have reached the device
 */
public record Write(long id, DeviceId device, long revision, PointId point, boolean sentBefore, Label label) {

    /** What was asked for, and by whom. */
    public record Label(
            UUID group,
            int index,
            String actor,
            String tenant,
            String device,
            String point,
            JsonNode value,
            int priority) {}
}
