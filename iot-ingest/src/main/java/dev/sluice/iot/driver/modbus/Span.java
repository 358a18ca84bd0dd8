package dev.sluice.iot.driver.modbus;

import java.util.List;

/**
 * Neighbouring registers or bits that must come in one reply.
 *
 * @param parts a value and then its scale factor, to fall back on if this cannot be read whole; else empty
 */
record Span(ModbusTable table, int start, int count, List<Span> parts) {

    static Span of(ModbusTable table, int start, int count) {
        return new Span(table, start, count, List.of());
    }

    static Span joining(Span one, Span other) {
        int start = Math.min(one.start, other.start);
        return new Span(one.table, start, Math.max(one.end(), other.end()) - start, List.of(one, other));
    }

    /** The first address after the span. */
    int end() {
        return start + count;
    }
}
