package dev.sluice.iot.pipeline.ingest;

import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueBatchCodec;
import java.util.ArrayList;
import java.util.List;

/** Packs batches into stream entries of bounded size. Many small batches share an entry, and a large one is cut. */
final class EntryCodec {

    private static final int VERSION = 1;
    private static final int MAX_VALUES = 1000;
    private static final int MAX_TEXT = 64 * 1024;

    /** The data of one entry and the number of values in it. */
    static final class Packed {
        private final ByteSink data = new ByteSink().octet(VERSION);
        private int count;
        private int text;

        byte[] data() {
            return data.toArray();
        }

        int count() {
            return count;
        }

        private boolean isFull() {
            return count >= MAX_VALUES || text >= MAX_TEXT;
        }

        /** Takes readings from {@code start} until it is full, and returns where it stopped. */
        private int fill(ValueBatch batch, int start) {
            int end = start;
            while (end < batch.readings().size() && !isFull()) {
                Reading reading = batch.readings().get(end++);
                text += reading.name().length()
                        + (reading.value() instanceof String value ? value.length() : 0)
                        + (reading.reason() == null ? 0 : reading.reason().length());
                count++;
            }
            data.bytes(ValueBatchCodec.encode(batch.with(batch.readings().subList(start, end))));
            return end;
        }
    }

    private EntryCodec() {}

    static List<Packed> pack(List<ValueBatch> batches) {
        var entries = new ArrayList<Packed>();
        for (ValueBatch batch : batches) {
            int taken = 0;
            while (taken < batch.readings().size()) {
                if (entries.isEmpty() || entries.get(entries.size() - 1).isFull()) {
                    entries.add(new Packed());
                }
                taken = entries.get(entries.size() - 1).fill(batch, taken);
            }
        }
        return entries;
    }

    static List<ValueBatch> unpack(byte[] data) {
        var in = new ByteSource(data);
        in.expectVersion(VERSION, "the entry");
        var batches = new ArrayList<ValueBatch>();
        List<Reading> previous = List.of();
        while (in.hasMore()) {
            ValueBatch batch = ValueBatchCodec.decode(in.bytes(), previous);
            batches.add(batch);
            previous = batch.readings();
        }
        return batches;
    }
}
