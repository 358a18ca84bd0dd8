package dev.sluice.iot.value;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;

/** The binary form of a batch, in a poller's spool and in ingest entries of version 1. Its first byte is a version. */
public final class ValueBatchCodec {

    private static final int VERSION = 1;
    private static final int LIKELY_READING_BYTES = 32;

    private ValueBatchCodec() {}

    public static byte[] encode(ValueBatch batch) {
        var out = new ByteSink(64 + LIKELY_READING_BYTES * batch.readings().size())
                .octet(VERSION)
                .unsigned(batch.tenant().value())
                .text(batch.tenantName())
                .unsigned(batch.device().value())
                .text(batch.deviceName())
                .unsigned(batch.readings().size());
        long point = 0;
        long at = 0;
        for (Reading reading : batch.readings()) {
            out.signed(reading.point().value() - point)
                    .signed(reading.at() - at)
                    .text(reading.name());
            SampleCodec.write(out, reading.sample());
            point = reading.point().value();
            at = reading.at();
        }
        return out.toArray();
    }

    /** How many values {@link #encode} wrote, without reading them. */
    public static int count(byte[] bytes) {
        var in = new ByteSource(bytes);
        in.expectVersion(VERSION, "the batch");
        for (int owner = 0; owner < 2; owner++) {
            in.unsigned();
            in.skipBytes();
        }
        return (int) in.unsigned();
    }

    /** Throws {@link IllegalArgumentException} for bytes that {@link #encode} did not write. */
    public static ValueBatch decode(byte[] bytes) {

        var in = new ByteSource(bytes);
        in.expectVersion(VERSION, "the batch");
        var tenant = new TenantId(in.unsigned());
        String tenantName = in.text();
        var device = new DeviceId(in.unsigned());
        String deviceName = in.text();
        long count = in.unsigned();
        var readings = new ReadingColumns();
        long point = 0;
        long at = 0;
        for (long left = count; left > 0; left--) {
            point += in.signed();
            at += in.signed();
            readings.next(point, in.text()).add(SampleCodec.read(in, at));
        }
        if (in.hasMore()) {
            throw new IllegalArgumentException("the batch is followed by other bytes");
        }
        return new ValueBatch(tenant, tenantName, device, deviceName, readings);
    }
}
