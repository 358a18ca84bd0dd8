package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.Fields;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a list counts addresses. */
enum Addressing {
    WIRE,
    ONE_BASED,
    MODICON;

    static final int LAST_ADDRESS = 65_535;

    /** A wire address, with its table where the list or the notation gives one. */
    record Place(@Nullable ModbusTable table, int address) {}

    /** Reads the address in a column; null if it is absent or at fault. */
    @Nullable
    Place read(Fields row, String column, @Nullable ModbusTable table) {
        Integer written = row.integer(column, 0, 999_999);
        if (written == null) {
            return null;
        }
        if (this == MODICON) {
            return modicon(row, column, written, table);
        }
        int address = this == WIRE ? written : written - 1;
        if (address < 0) {
            row.reject(
                    column,
                    "0 is below 1, the first one-based address. If the list counts from 0, use addressing=wire.");
        } else if (address > LAST_ADDRESS) {
            row.reject(
                    column,
                    written
                            + " is past the last address. If 400001 means the first holding register, use addressing=modicon.");
        }
        return row.isValid(column) ? new Place(table, address) : null;
    }

    private static @Nullable Place modicon(Fields row, String column, int written, @Nullable ModbusTable stated) {
        boolean sixDigits = written >= 100_000 || row.text(column, "").matches("0\\d{5}");
        int block = sixDigits ? 100_000 : 10_000;
        int number = written % block;
        ModbusTable table = Stream.of(ModbusTable.values())
                .filter(candidate -> candidate.modiconDigit == written / block)
                .findFirst()
                .orElse(null);
        String hint = " If the list counts from 0, use addressing=wire; if from 1, addressing=one-based.";
        if (table == null || number > LAST_ADDRESS + 1) {
            row.reject(column, written + " is in no modicon table." + hint);
        } else if (number == 0) {
            row.reject(
                    column,
                    "%d is below %d, the first modicon %s address.%s".formatted(written, written + 1, table, hint));
        } else if (stated != null && stated != table) {
            row.reject(
                    column,
                    "%d is a modicon %s address, but the table is %s.%s".formatted(written, table, stated, hint));
        }
        return row.isValid(column) ? new Place(table, number - 1) : null;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
