package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Fields;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a point lies in a unit and how it is encoded.
 *
 * @param length in registers, or 1 for a coil or discrete input
 * @param scaleFactorAddress a register of the same table that holds a power of ten
 */
record Location(
        ModbusTable table,
        int address,
        DataType type,
        WordOrder order,
        @Nullable Integer bit,
        @Nullable BitRange bits,
        int length,
        @Nullable Integer scaleFactorAddress) {

    static Location of(PointDefinition point) {
        return requireNonNull(LocationColumns.read(Fields.of(point.settings())));
    }

    boolean isBoolean() {
        return type == DataType.BOOL || bit != null;
    }

    /** The bits that hold the value; null if it fills its registers. */
    @Nullable
    BitRange part() {
        if (bit != null) {
            return new BitRange(bit, bit);
        }
        return bits == null && type.isOneByte() ? BitRange.LOW_BYTE : bits;
    }

    Span span() {
        return Span.of(table, address, length);
    }

    @Nullable
    Span scaleFactorSpan() {
        return scaleFactorAddress == null ? null : Span.of(table, scaleFactorAddress, 1);
    }

    /** What to ask for so that the value and its scale factor are of the same moment. */
    Span wholeSpan() {
        Span factor = scaleFactorSpan();
        return factor == null ? span() : Span.joining(span(), factor);
    }

    Map<String, Object> columns() {
        var columns = new LinkedHashMap<String, Object>();
        columns.put("table", table.toString());
        columns.put("address", address);
        columns.put("addressing", Addressing.WIRE.toString());
        columns.put("type", type.toString());
        if (type.registers > 1 || order != WordOrder.ABCD) {
            columns.put("byteOrder", order.name());
        }
        if (bit != null) {
            columns.put("bit", bit);
        }
        if (bits != null) {
            columns.put("bits", bits.toString());
        }
        if (type == DataType.STRING) {
            columns.put("length", length);
        }
        if (scaleFactorAddress != null) {
            columns.put("scaleFactorAddress", scaleFactorAddress);
        }
        return columns;
    }
}
