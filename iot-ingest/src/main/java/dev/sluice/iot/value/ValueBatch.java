package dev.sluice.iot.value;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** One poll or push of one device. It carries names, so that routing it needs no database. */
public record ValueBatch(
        TenantId tenant, String tenantName, DeviceId device, String deviceName, ReadingColumns readings) {

    public ValueBatch(TenantId tenant, String tenantName, DeviceId device, String deviceName, List<Reading> readings) {
        this(tenant, tenantName, device, deviceName, ReadingColumns.of(readings));
    }

    public ValueBatch with(List<Reading> others) {
        return new ValueBatch(tenant, tenantName, device, deviceName, others);
    }

    /** As a tenant that it is shared with knows it. */
    public ValueBatch named(String name) {
        return new ValueBatch(tenant, tenantName, device, name, readings);
    }

    public ValueBatch retimed(LongUnaryOperator change) {
        var copy = new ReadingColumns(readings.size());
        copy.addFrom(readings, 0, readings.size());
        for (int i = 0; i < copy.size(); i++) {
            copy.samples().setAt(i, change.applyAsLong(copy.samples().at(i)));
        }
        return with(copy);
    }

    /** As clients see them. */
    public static List<Value> valuesOf(List<ValueBatch> batches) {
        var values = new ArrayList<Value>();
        for (ValueBatch batch : batches) {
            for (int i = 0; i < batch.readings.size(); i++) {
                values.add(Value.of(
                        batch.deviceName,
                        batch.readings.name(i),
                        batch.readings.samples().get(i)));
            }
        }
        return values;
    }
}
