package dev.sluice.iot.driver.modbus;

import java.util.List;

/** One request, and the spans that it is for, in order of address. */
record Read(ModbusTable table, int start, int count, List<Span> spans) {

    static Read of(List<Span> spans) {
        Span first = spans.get(0);
        int end = spans.stream().mapToInt(Span::end).max().orElseThrow();
        return new Read(first.table(), first.start(), end - first.start(), List.copyOf(spans));
    }
}
