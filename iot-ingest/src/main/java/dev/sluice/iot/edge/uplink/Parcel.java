package dev.sluice.iot.edge.uplink;

import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.SeriesCodec;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.List;

/**
 * Values on their way from an edge. They carry ids and no names, which the centre has.
 *
 * @param id random, so that the centre knows a repeat
 * @param shift what to add to their times
 * @param estimated whether that is a guess
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Parcel(long id, long shift, boolean estimated, byte[] body) {
    /** Where they are posted, beside the {@link UplinkCall}s. */
    public static final String ROUTE = "values";

    private static final int VALUES_IN_A_RUN = 100;
    private static final int FULL_AT_VALUES = 5000;
    private static final int FULL_AT_BYTES = 64 << 10;

    /** Some values of one device. */
    record Run(DeviceId device, List<PointId> points, List<Sample> samples) {}

    /** A parcel's body, and how many values it holds. */
    public record Packed(ByteSink body, int count) {}

    /** {@code refused} counts values of devices or points that aren't the site's, or whose time history doesn't hold. */
    public record Receipt(int accepted, int refused) {}

    public static List<Packed> pack(List<ValueBatch> batches) {
        var packed = new ArrayList<Packed>();
        var body = new ByteSink();
        int count = 0;
        for (ValueBatch batch : batches) {
            for (int start = 0; start < batch.readings().size(); start += VALUES_IN_A_RUN) {
                if (count >= FULL_AT_VALUES || body.size() >= FULL_AT_BYTES) {
                    packed.add(new Packed(body, count));
                    body = new ByteSink();
                    count = 0;
                }
                List<Reading> run = batch.readings()
                        .subList(
                                start,
                                Math.min(
                                        start + VALUES_IN_A_RUN,
                                        batch.readings().size()));
                write(body, batch.device(), run);
                count += run.size();
            }
        }
        if (count > 0) {
            packed.add(new Packed(body, count));
        }
        return packed;
    }

    public static byte[] encode(List<Parcel> parcels) {
        var out = new ByteSink();
        parcels.forEach(parcel -> out.unsigned(parcel.id())
                .signed(parcel.shift())
                .octet(parcel.estimated() ? 1 : 0)
                .bytes(parcel.body()));
        return out.toArray();
    }

    static List<Parcel> decode(byte[] bytes) {
        var parcels = new ArrayList<Parcel>();
        for (var in = new ByteSource(bytes); in.hasMore(); ) {
            parcels.add(new Parcel(in.unsigned(), in.signed(), in.octet() == 1, in.bytes()));
        }
        return parcels;
    }

    /** Throws for a body that {@link #pack} did not write. */
    List<Run> runs() {
        var runs = new ArrayList<Run>();
        int count = 0;
        for (var in = new ByteSource(body); in.hasMore(); ) {
            var device = new DeviceId(in.unsigned());
            List<Sample> samples = SeriesCodec.decode(in.bytes(), VALUES_IN_A_RUN);
            if (count >= FULL_AT_VALUES || samples.isEmpty()) {
                throw new IllegalArgumentException("a parcel holds too many values, or a run holds none");
            }
            var points = new ArrayList<PointId>();
            for (long point = 0; points.size() < samples.size(); points.add(new PointId(point))) {
                point += in.signed();
            }
            runs.add(new Run(device, points, samples));
            count += samples.size();
        }
        return runs;
    }

    private static void write(ByteSink body, DeviceId device, List<Reading> run) {
        body.unsigned(device.value())
                .bytes(SeriesCodec.encode(run.stream().map(Reading::sample).toList()));
        long point = 0;
        for (Reading reading : run) {
            body.signed(reading.point().value() - point);
            point = reading.point().value();
        }
    }
}
