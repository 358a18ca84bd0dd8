package dev.sluice.iot.pipeline.ingest;

import dev.sluice.iot.value.BatchesCodec;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueBatchCodec;
import java.util.ArrayList;
import java.util.List;

/** Packs batches into stream entries of bounded size. Many small batches share an entry, and a large one is cut. */
final class EntryCodec {

    /** Each batch by itself, in the form of {@link ValueBatchCodec}. */
    private static final int AS_ROWS = 1;

    private static final int AS_COLUMNS = 2;
    private static final int MAX_VALUES = 1000;
    private static final int MAX_TEXT = 64 * 1024;

    /** An entry, with the number of its values and the size of their names and texts. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Packed(int count, int text, byte[] columns) {

        static final Packed EMPTY = new Packed(0, 0, new byte[0]);

        byte[] data() {
            return new ByteSink(1 + columns.length)
                    .octet(AS_COLUMNS)
                    .raw(columns)
                    .toArray();
        }

        boolean hasRoomFor(Packed other) {
            return count + other.count <= MAX_VALUES && text + other.text <= MAX_TEXT;
        }

        Packed with(Packed other) {
            return new Packed(
                    count + other.count,
                    text + other.text,
                    new ByteSink().raw(columns).raw(other.columns).toArray());
        }
    }

    private EntryCodec() {}

    static List<Packed> pack(List<ValueBatch> batches) {
        var entries = new ArrayList<Packed>();
        var open = new ArrayList<ValueBatch>();
        int count = 0;
        int text = 0;
        for (ValueBatch batch : batches) {
            ReadingColumns readings = batch.readings();
            for (int start = 0, end = 0; start < readings.size(); start = end) {
                for (; end < readings.size() && count < MAX_VALUES && text < MAX_TEXT; end++, count++) {
                    text += readings.textBytes(end);
                }
                open.add(batch.with(readings.slice(start, end)));
                if (count >= MAX_VALUES || text >= MAX_TEXT) {
                    entries.add(new Packed(count, text, BatchesCodec.encode(open)));
                    open.clear();
                    count = 0;
                    text = 0;
                }
            }
        }
        if (count > 0) {
            entries.add(new Packed(count, text, BatchesCodec.encode(open)));
        }
        return entries;
    }

    static List<ValueBatch> unpack(byte[] data) {
        var in = new ByteSource(data);
        if (in.expectVersion(AS_ROWS, AS_COLUMNS, "the entry") == AS_COLUMNS) {
            return BatchesCodec.decode(in);
        }
        var batches = new ArrayList<ValueBatch>();
        while (in.hasMore()) {
            batches.add(ValueBatchCodec.decode(in.bytes()));
        }
        return batches;
    }
}
