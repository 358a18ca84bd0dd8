package dev.sluice.iot.driver.modbus;

/** What came of one read. */
sealed interface Block {

    long at();

    /** Registers, or packed bits, from the address {@code start} on. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too hot to copy.
    record Data(int start, byte[] bytes, long at) implements Block {

        boolean bit(int address) {
            int index = address - start;
            return (bytes[index / 8] >> (index % 8) & 1) == 1;
        }

        byte[] registers(int address, int count, WordOrder order) {
            return order.rearrange(bytes, address - start, count);
        }
    }

    record Refused(String reason, long at) implements Block {}
}
