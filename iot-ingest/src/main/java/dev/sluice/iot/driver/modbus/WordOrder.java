package dev.sluice.iot.driver.modbus;

/** Where a value's bytes lie on the wire; A is the most significant. Each order is its own inverse. */
enum WordOrder {
    ABCD(false, false),
    CDAB(true, false),
    BADC(false, true),
    DCBA(true, true);

    private final boolean reversesWords;
    final boolean swapsBytes;

    WordOrder(boolean reversesWords, boolean swapsBytes) {
        this.reversesWords = reversesWords;
        this.swapsBytes = swapsBytes;
    }

    /** Turns registers in this order into big-endian bytes, or the reverse. */
    byte[] rearrange(byte[] from, int firstRegister, int registers) {
        byte[] to = new byte[registers * 2];
        int swap = swapsBytes ? 1 : 0;
        for (int word = 0; word < registers; word++) {
            int source = 2 * (firstRegister + (reversesWords ? registers - 1 - word : word));
            to[2 * word] = from[source + swap];
            to[2 * word + 1] = from[source + 1 - swap];
        }
        return to;
    }

    /** Text always runs from its first register to its last. */
    WordOrder forText() {
        return swapsBytes ? BADC : ABCD;
    }
}
