package dev.sluice.app.pointwrite;

import dev.sluice.bulk.schedule.ScheduledItems;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.DeviceRenamed;
import dev.sluice.iot.device.catalog.PointRenamed;
import dev.sluice.iot.device.write.WriteRequest;
import java.util.ArrayList;
import java.util.Optional;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** Has the schedules that write to a point follow its new name. */
@Component
@ConditionalOnRole(Role.API)
class RenamedWrites {

    private final Catalogs catalogs;
    private final ScheduledItems schedules;

    RenamedWrites(Catalogs catalogs, ScheduledItems schedules) {
        this.catalogs = catalogs;
        this.schedules = schedules;
    }

    @EventListener
    void follow(DeviceRenamed rename) {
        schedules.edit(rename.device().owner().id(), PointWriteAction.TYPE, item -> {
            boolean renamed = WriteRequest.read(item, new ArrayList<>())
                    .filter(write -> write.device().equals(rename.device().name()))
                    .isPresent();
            return renamed && set(item, "device", rename.to());
        });
    }

    private static boolean set(ObjectNode item, String field, String value) {
        item.propertyNames().stream().filter(field::equalsIgnoreCase).toList().forEach(given -> item.put(given, value));
        return true;
    }

    @EventListener
    void follow(PointRenamed rename) {
        Catalog catalog = catalogs.fresh();
        schedules.edit(rename.owner().id(), PointWriteAction.TYPE, item -> {
            Optional<WriteRequest> write = WriteRequest.read(item, new ArrayList<>())
                    .filter(one -> one.point().equals(rename.from()));
            boolean renamed = write.map(one -> catalog.device(rename.owner().id(), one.device()))
                    .filter(device -> rename.devices().contains(device.id()))
                    .isPresent();
            return renamed && set(item, "point", rename.to());
        });
    }
}
