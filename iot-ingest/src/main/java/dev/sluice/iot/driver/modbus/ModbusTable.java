package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.Fields;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The four address spaces of a Modbus unit. */
enum ModbusTable {
    HOLDING(4),
    INPUT(3),
    COIL(0),
    DISCRETE(1);

    /** The digit that starts this table's references in modicon notation. */
    final int modiconDigit;

    ModbusTable(int modiconDigit) {
        this.modiconDigit = modiconDigit;
    }

    /** Also takes the long names of vendors' maps, such as "Holding Register". */
    static @Nullable ModbusTable named(String name) {
        return switch (Fields.key(name).replaceFirst("(registers?|s)$", "")) {
            case "holding", "4x" -> HOLDING;
            case "input", "3x" -> INPUT;
            case "coil", "0x" -> COIL;
            case "discrete", "discreteinput", "1x" -> DISCRETE;
            default -> null;
        };
    }

    boolean holdsBits() {
        return this == COIL || this == DISCRETE;
    }

    boolean isWritable() {
        return this == COIL || this == HOLDING;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
