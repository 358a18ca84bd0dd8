package dev.sluice.iot.value;

import dev.sluice.core.access.TenantId;
import dev.sluice.iot.device.DeviceId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;

/** The binary form of some batches, in the ingest streams and the archive. Each name stands in it once. */
public final class BatchesCodec {

    private BatchesCodec() {}

    public static byte[] encode(List<ValueBatch> batches) {
        var all = new ReadingColumns(
                batches.stream().mapToInt(batch -> batch.readings().size()).sum());
        var out = new ByteSink(64 + 48 * batches.size()).unsigned(batches.size());
        for (ValueBatch batch : batches) {
            out.unsigned(batch.tenant().value())
                    .text(batch.tenantName())
                    .unsigned(batch.device().value())
                    .text(batch.deviceName())
                    .unsigned(batch.readings().size());
            all.addFrom(batch.readings(), 0, batch.readings().size());
        }
        ColumnCodec.write(out, all);
        writeNames(out, all);
        return out.toArray();
    }

    /** Reads all that {@link #encode} wrote one after another. Other bytes give an {@link IllegalArgumentException}. */
    public static List<ValueBatch> decode(ByteSource in) {
        record Head(TenantId tenant, String tenantName, DeviceId device, String deviceName, int count) {}
        var batches = new ArrayList<ValueBatch>();
        while (in.hasMore()) {
            var heads = new ArrayList<Head>();
            for (long left = in.unsigned(); left > 0; left--) {
                heads.add(new Head(
                        new TenantId(in.unsigned()),
                        in.text(),
                        new DeviceId(in.unsigned()),
                        in.text(),
                        in.count(ColumnCodec.MOST_SAMPLES)));
            }
            ReadingColumns all = ColumnCodec.read(in);
            if (heads.stream().mapToLong(Head::count).sum() != all.size()) {
                throw new IllegalArgumentException("the devices' counts don't add up");
            }
            readNames(in, all);
            int from = 0;
            for (Head head : heads) {
                batches.add(new ValueBatch(
                        head.tenant(),
                        head.tenantName(),
                        head.device(),
                        head.deviceName(),
                        all.slice(from, from + head.count())));
                from += head.count();
            }
        }
        return batches;
    }

    private static void writeNames(ByteSink out, ReadingColumns readings) {
        var numbers = new LinkedHashMap<String, Integer>();
        long[] column = new long[readings.size()];
        for (int i = 0; i < column.length; i++) {
            Integer known = numbers.get(readings.name(i));
            column[i] = known == null ? numbers.size() : known;
            if (known == null) {
                numbers.put(readings.name(i), numbers.size());
            }
        }
        out.unsigned(numbers.size());
        numbers.keySet().forEach(out::text);
        PackedLongs.write(out, column, column.length);
    }

    private static void readNames(ByteSource in, ReadingColumns readings) {
        String[] names = new String[in.count(readings.size())];
        Arrays.setAll(names, i -> in.text());
        long[] column = PackedLongs.read(in, readings.size());
        for (int i = 0; i < column.length; i++) {
            if (column[i] < 0 || column[i] >= names.length) {
                throw new IllegalArgumentException("a reading has no name");
            }
            readings.names[i] = names[(int) column[i]];
        }
    }
}
