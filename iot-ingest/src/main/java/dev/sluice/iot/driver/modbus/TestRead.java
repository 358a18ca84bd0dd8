package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Shows registers raw and in every decoding, so that the right type and byte order can be seen rather than guessed. */
final class TestRead {

    private TestRead() {}

    static Map<String, Object> asked(Fields request, Unit unit) throws DeviceException {
        Addressing.Place place = LocationColumns.place(request, LocationColumns.addressing(request));
        DataType type = request.read("type", DataType::named, "a type, such as float32");
        int length = request.integer("length", 1, ReadLimits.MAX_REGISTERS, type == null ? 0 : type.registers);
        request.text("address");
        request.rejectUnread("is not part of a test read. Give point, or table, address, addressing and length.");
        request.throwIfInvalid();
        ModbusTable table = requireNonNull(requireNonNull(place).table());
        // Unless told how much to read, take the most that the unit will give.
        List<Integer> lengths = length > 0 ? List.of(length) : table.holdsBits() ? List.of(1) : List.of(4, 2, 1);
        for (int i = 0; ; i++) {
            int count = Math.min(lengths.get(i), Addressing.LAST_ADDRESS + 1 - place.address());
            try {
                return describe(Span.of(table, place.address(), count), unit.read(table, place.address(), count));
            } catch (ExceptionReply refusal) {
                if (i == lengths.size() - 1) {
                    throw refusal;
                }
            }
        }
    }

    static Map<String, Object> describe(Span span, Block.Data data) {
        var result = new LinkedHashMap<String, Object>();
        result.put("table", span.table().toString());
        result.put("address", span.start());
        if (span.table().holdsBits()) {
            result.put(
                    "bits",
                    IntStream.range(span.start(), span.end())
                            .mapToObj(data::bit)
                            .toList());
            return result;
        }
        List<byte[]> words = IntStream.range(span.start(), span.end())
                .mapToObj(address -> data.registers(address, 1, WordOrder.ABCD))
                .toList();
        result.put("registers", words.stream().map(DataType.UINT16::decode).toList());
        result.put(
                "hex",
                words.stream().map(HexFormat.of().withUpperCase()::formatHex).collect(Collectors.joining(" ")));
        var decodings = new LinkedHashMap<String, Object>();
        for (DataType type : DataType.values()) {
            if (type != DataType.BOOL && type.registers <= span.count()) {
                decodings.put(type.toString(), inEachOrder(type, span, data));
            }
        }
        result.put("decodings", decodings);
        return result;
    }

    private static Map<String, Object> inEachOrder(DataType type, Span span, Block.Data data) {
        var values = new LinkedHashMap<String, Object>();
        for (WordOrder order : WordOrder.values()) {
            Object value = type.decode(
                    type == DataType.STRING
                            ? data.registers(span.start(), span.count(), order.forText())
                            : data.registers(span.start(), type.registers, order));
            values.put(order.name(), value instanceof Double real && !Double.isFinite(real) ? real.toString() : value);
        }
        return values;
    }
}
