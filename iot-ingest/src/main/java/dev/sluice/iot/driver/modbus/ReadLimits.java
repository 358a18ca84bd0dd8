package dev.sluice.iot.driver.modbus;

/**
 * How much a unit can be asked at once.
 *
 * @param maxGap how many unlisted addresses a request may bridge
 */
record ReadLimits(int maxRegisters, int maxBits, int maxGap) {

    static final int MAX_REGISTERS = 125;
    static final int MAX_BITS = 2000;
    static final int MAX_WRITTEN_REGISTERS = 123;

    int of(ModbusTable table) {
        return table.holdsBits() ? maxBits : maxRegisters;
    }
}
