package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Fields;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Modbus device's own settings.
 *
 * @param endpoint a host, or the name of a serial port
 * @param requestDelay the pause before each request, for units that need one
 * @param connectDelay the pause between connecting and the first request
 * @param localEcho whether each request comes back before its reply, as with some RS-485 adapters; null without RTU
 * @param multipleWritesOnly whether the unit lacks functions 5 and 6
 */
record ModbusSettings(
        String endpoint,
        int port,
        @Nullable Serial serial,
        int unitId,
        ReadLimits limits,
        Duration requestDelay,
        Duration connectDelay,
        @Nullable Boolean localEcho,
        boolean multipleWritesOnly,
        Duration timeout) {

    static final String TCP = "modbus-tcp";
    static final String RTU_OVER_TCP = "modbus-rtu-over-tcp";
    static final String RTU = "modbus-rtu";

    record Serial(int baudRate, String parity, int stopBits) {

        static Serial read(Fields given) {
            return new Serial(
                    given.integer("baudRate", 300, 4_000_000, 9600),
                    requireNonNullElse(given.choice("parity", List.of("none", "even", "odd")), "none"),
                    given.integer("stopBits", 1, 2, 1));
        }
    }

    static ModbusSettings of(DeviceDefinition device) {
        return read(device.protocol(), Fields.of(device.settings()), device.timeout());
    }

    static ModbusSettings read(String protocol, Fields given, Duration timeout) {
        boolean serial = protocol.equals(RTU);
        given.require(
                serial ? "serialPort" : "host",
                serial ? "Name the port, such as /dev/ttyUSB0." : "Give the address of the device or its gateway.");
        String endpoint = serial
                ? given.matching("serialPort", "[\\w./:@\\\\-]{1,255}", "the name of a serial port")
                : given.host("host");
        int maxRegisters = given.integer("maxRegisters", 1, ReadLimits.MAX_REGISTERS, ReadLimits.MAX_REGISTERS);
        return new ModbusSettings(
                requireNonNullElse(endpoint, ""),
                serial ? 0 : given.integer("port", 1, 65_535, 502),
                serial ? Serial.read(given) : null,
                // On a serial line, unit 0 is a broadcast that every unit obeys and none answers.
                given.integer("unitId", protocol.equals(TCP) ? 0 : 1, 255, 1),
                new ReadLimits(
                        maxRegisters,
                        given.integer("maxBits", 1, ReadLimits.MAX_BITS, ReadLimits.MAX_BITS),
                        given.integer("maxGap", 0, ReadLimits.MAX_BITS, 16)),
                given.duration("requestDelay", "0ms", "1s", Duration.ZERO),
                given.duration("connectDelay", "0ms", "10s", Duration.ZERO),
                protocol.equals(TCP) ? null : given.flag("localEcho", false),
                given.flag("multipleWritesOnly", false),
                timeout);
    }

    int timeoutMillis() {
        return (int) timeout.toMillis();
    }

    Map<String, Object> fields() {
        var fields = new LinkedHashMap<String, Object>(
                serial == null
                        ? Map.of("host", endpoint, "port", port)
                        : Map.of(
                                "serialPort",
                                endpoint,
                                "baudRate",
                                serial.baudRate(),
                                "parity",
                                serial.parity(),
                                "stopBits",
                                serial.stopBits()));
        fields.put("unitId", unitId);
        fields.put("maxRegisters", limits.maxRegisters());
        fields.put("maxBits", limits.maxBits());
        fields.put("maxGap", limits.maxGap());
        fields.put("requestDelay", Durations.format(requestDelay));
        fields.put("connectDelay", Durations.format(connectDelay));
        Optional.ofNullable(localEcho).ifPresent(echo -> fields.put("localEcho", echo));
        fields.put("multipleWritesOnly", multipleWritesOnly);
        return fields;
    }
}
