package dev.sluice.iot.subscription.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.value.BatchesCodec;
import dev.sluice.iot.value.ByteSink;
import dev.sluice.iot.value.ByteSource;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.RecordId;

/** An entry of a Redis stream, with its fields and values in turn, as PostgreSQL keeps it. */
record StreamEntry(String id, List<byte[]> fields) {

    private static final int VERSION = 1;

    static StreamEntry of(Lua.Row row) {
        Lua.Row fields = row.row(1);
        return new StreamEntry(
                row.text(0),
                IntStream.range(0, fields.cells().size())
                        .mapToObj(fields::bytes)
                        .toList());
    }

    static StreamEntry of(MapRecord<String, String, byte[]> record) {
        var fields = new ArrayList<byte[]>();
        record.getValue().forEach((name, value) -> Collections.addAll(fields, name.getBytes(UTF_8), value));
        return new StreamEntry(record.getId().getValue(), fields);
    }

    static byte[] encode(List<StreamEntry> entries) {
        var packed = new ByteArrayOutputStream();
        packed.write(VERSION);
        var deflater = new Deflater(Deflater.BEST_SPEED);
        try (var out = new DeflaterOutputStream(packed, deflater, 16_384)) {
            for (StreamEntry entry : entries) {
                out.write(new ByteSink()
                        .text(entry.id())
                        .unsigned(entry.fields().size())
                        .toArray());
                for (byte[] field : entry.fields()) {
                    out.write(new ByteSink().unsigned(field.length).toArray());
                    out.write(field);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        return packed.toByteArray();
    }

    static List<StreamEntry> decode(byte[] data) {
        new ByteSource(data).expectVersion(VERSION, "an archived entry");
        try (var inflated = new InflaterInputStream(new ByteArrayInputStream(data, 1, data.length))) {
            var in = new ByteSource(inflated.readAllBytes());
            var entries = new ArrayList<StreamEntry>();
            while (in.hasMore()) {
                entries.add(new StreamEntry(
                        in.text(),
                        Stream.generate(in::bytes).limit(in.unsigned()).toList()));
            }
            return entries;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static StreamEntry last(List<StreamEntry> entries) {
        return entries.get(entries.size() - 1);
    }

    /** As restore.lua takes entries. */
    static List<Object> arguments(List<StreamEntry> entries) {
        var arguments = new ArrayList<Object>();
        for (StreamEntry entry : entries) {
            Collections.addAll(arguments, entry.id(), entry.fields().size());
            arguments.addAll(entry.fields());
        }
        return arguments;
    }

    byte[] bytes(String field) {
        return fields.get(placeOf(field) + 1);
    }

    /** Its values as JSON. The archive has most of them packed. */
    byte[] values() {
        return has("values")
                ? bytes("values")
                : ValueJson.write(ValueBatch.valuesOf(BatchesCodec.decode(new ByteSource(bytes("packed")))));
    }

    long unpackedBytes() {
        return has("values") ? bytes("values").length : number("bytes");
    }

    StreamEntry withoutValues() {
        int place = placeOf(has("values") ? "values" : "packed");
        var rest = new ArrayList<>(fields);
        rest.subList(place, place + 2).clear();
        return new StreamEntry(id, rest);
    }

    StreamEntry withValuesAsJson() {
        var all = new ArrayList<>(withoutValues().fields);
        Collections.addAll(all, "values".getBytes(UTF_8), values());
        return new StreamEntry(id, all);
    }

    private boolean has(String field) {
        return placeOf(field) < fields.size();
    }

    /** Past the end if it has no such field. */
    private int placeOf(String field) {
        byte[] name = field.getBytes(UTF_8);
        int place = 0;
        while (place < fields.size() && !Arrays.equals(name, fields.get(place))) {
            place += 2;
        }
        return place;
    }

    String text(String field) {
        return new String(bytes(field), UTF_8);
    }

    long number(String field) {
        return Long.parseLong(text(field));
    }

    long offset() {
        return number("offset");
    }

    long endOffset() {
        return offset() + number("count");
    }

    long appendedAt() {
        return requireNonNull(RecordId.of(id).getTimestamp());
    }
}
