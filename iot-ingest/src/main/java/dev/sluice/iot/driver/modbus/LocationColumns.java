package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.iot.driver.Fields;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the Modbus columns of a point list, and guesses nothing that could give a believable wrong number. */
final class LocationColumns {

    static final List<String> NAMES = List.of(
            "table", "address", "addressing", "type", "byteOrder", "bit", "bits", "length", "scaleFactorAddress");

    private LocationColumns() {}

    /** Null if the row has a fault. */
    static @Nullable Location read(Fields row) {
        Addressing addressing = addressing(row);
        Addressing.Place place = place(row, addressing);
        ModbusTable table = place == null ? null : place.table();
        Integer bit = row.integer("bit", 0, 63);
        BitRange bits = row.read(
                "bits", BitRange::parse, "a range such as 4-7. If the column gives the width, pass map=ignore:bits");
        DataType type = type(row, table);
        WordOrder order = order(row, type);
        int length = length(row, type);
        Addressing.Place factor = addressing == null ? null : addressing.read(row, "scaleFactorAddress", table);
        if (place == null || table == null || type == null) {
            return null;
        }
        var location = new Location(
                table, place.address(), type, order, bit, bits, length, factor == null ? null : factor.address());
        checkAgreement(row, location);
        return row.faults().isEmpty() ? location : null;
    }

    static @Nullable Addressing addressing(Fields row) {
        row.inherit("addressing");
        row.require(
                "addressing",
                "Pass addressing=wire if the first register is 0, one-based if it is 1, or modicon if it is 40001.");
        return row.choice("addressing", List.of(Addressing.values()));
    }

    static Addressing.@Nullable Place place(Fields row, @Nullable Addressing addressing) {
        row.inherit("table");
        ModbusTable table = row.read("table", ModbusTable::named, "holding, input, coil or discrete");
        if (addressing != null && addressing != Addressing.MODICON) {
            row.require("table", "Add a table column, or pass table=holding, input, coil or discrete.");
        }
        row.require("address", "Add an address column, or name yours with map=address:YourColumn.");
        return addressing == null ? null : addressing.read(row, "address", table);
    }

    private static @Nullable DataType type(Fields row, @Nullable ModbusTable table) {
        if (!row.has("type") && (row.has("bit") || (table != null && table.holdsBits()))) {
            return DataType.BOOL;
        }
        row.inherit("type");
        if (table != null) {
            row.require("type", "Add a type column, or pass one for all rows, such as type=float32.");
        }
        return row.read(
                "type",
                DataType::named,
                "one of " + Arrays.toString(DataType.values()).replaceAll("[\\[\\]]", ""));
    }

    private static WordOrder order(Fields row, @Nullable DataType type) {
        if (type != null && type.registers > 1) {
            row.inherit("byteOrder");
            row.require(
                    "byteOrder",
                    "A %s spans %d registers: pass byteOrder=ABCD, CDAB, BADC or DCBA. A test read shows all four."
                            .formatted(type, type.registers));
        } else if (!row.has("byteOrder")
                && String.valueOf(row.parameter("byteOrder")).matches("(?i)BADC|DCBA")) {
            row.warn("The byteOrder parameter applies only to numbers wider than one register. "
                    + "If the device swaps the bytes of other values too, give those rows a byteOrder.");
        }
        return requireNonNullElse(row.choice("byteOrder", List.of(WordOrder.values())), WordOrder.ABCD);
    }

    private static int length(Fields row, @Nullable DataType type) {
        Integer length = row.integer("length", 1, ReadLimits.MAX_REGISTERS);
        if (type == DataType.STRING) {
            row.require("length", "Give a string's length in registers, which hold two characters each.");
        } else if (type != null) {
            if (length != null && length != type.registers) {
                row.reject("length", "is %d, but a %s takes %d.".formatted(length, type, type.registers));
            }
            return type.registers;
        }
        return requireNonNullElse(length, 1);
    }

    private static void checkAgreement(Fields row, Location at) {
        if (at.address() + at.length() - 1 > Addressing.LAST_ADDRESS) {
            row.reject("address", "leaves no room for " + at.length() + " registers: 65535 is the last wire address.");
        }
        if (at.table().holdsBits() && at.type() != DataType.BOOL) {
            row.reject(
                    "type",
                    "is %s, but the %s table holds only bool. Check the table and the addressing."
                            .formatted(at.type(), at.table()));
        }
        checkBits(row, at);
        if (at.isBoolean() || at.type() == DataType.STRING) {
            String unsuited = "does not apply to a " + (at.isBoolean() ? DataType.BOOL : at.type()) + ".";
            row.rejectUnless("scale", BigDecimal.ONE, unsuited);
            row.rejectUnless("offset", BigDecimal.ZERO, unsuited);
            if (at.scaleFactorAddress() != null) {
                row.reject("scaleFactorAddress", unsuited);
            }
        }
        Span factor = at.scaleFactorSpan();
        if (factor != null
                && factor.start() >= at.address()
                && factor.start() < at.span().end()) {
            row.reject("scaleFactorAddress", "lies within the value itself.");
        }
        if (row.flag("writable", false) && !at.table().isWritable()) {
            row.reject("writable", "cannot be true: Modbus has no way to write the " + at.table() + " table.");
        }
    }

    private static void checkBits(Fields row, Location at) {
        BitRange part = at.part();
        String column = at.bit() != null ? "bit" : "bits";
        if (part == null) {
            return;
        }
        if (at.bit() != null && at.bits() != null) {
            row.reject("bits", "cannot come with bit. Give one or the other.");
        } else if (at.table().holdsBits()) {
            row.reject(column, "applies only to holding and input registers.");
        } else if (!at.type().isBinary() && !(at.type() == DataType.BOOL && at.bit() != null)) {
            row.reject(column, "does not apply to a " + at.type() + ". Give a type such as uint16 or uint32.");
        } else if (part.high() >= at.length() * 16) {
            row.reject(
                    column,
                    "goes past bit %d, the last of a %s. Give a wider type, such as uint32."
                            .formatted(at.length() * 16 - 1, at.type()));
        }
    }
}
