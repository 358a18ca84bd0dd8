package dev.sluice.iot.edge;

import dev.sluice.iot.edge.uplink.Parcel;
import dev.sluice.iot.edge.uplink.Wire;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ValueBatch;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;

/**
 * A parcel as an edge's spool holds it.
 *
 * @param boot the boot whose shift it needs; 0 if {@code shift} is known
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SpooledParcel(int count, long id, long boot, long shift, byte[] zipped) {
    private static final int VERSION = 1;
    private static final SecureRandom IDS = new SecureRandom();

    static List<byte[]> pack(List<ValueBatch> batches, long boot, long shift) {
        return Parcel.pack(batches).stream()
                .map(packed -> new ByteSink()
                        .octet(VERSION)
                        .unsigned(packed.count())
                        .unsigned(IDS.nextLong() >>> 1)
                        .unsigned(boot)
                        .signed(shift)
                        .bytes(Wire.zip(packed.body().toArray()))
                        .toArray())
                .toList();
    }

    static SpooledParcel decode(byte[] entry) {
        var in = new ByteSource(entry);
        in.expectVersion(VERSION, "a spooled parcel");
        return new SpooledParcel((int) in.unsigned(), in.unsigned(), in.unsigned(), in.signed(), in.bytes());
    }

    /** A boot that is no longer on record leaves only the wall clock to go by. */
    Parcel dated(EdgeClock clock) {
        if (boot == 0) {
            return new Parcel(id, shift, false, Wire.unzip(zipped));
        }
        Optional<Boot> known = clock.find(boot);
        return new Parcel(
                id,
                known.map(Boot::shift).orElse(0L),
                known.map(Boot::estimated).orElse(true),
                Wire.unzip(zipped));
    }
}
