package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;

/** The bytes under RTU frames: a serial port, or a TCP connection to a gateway that passes them through. */
interface Line extends AutoCloseable {

    /** Connects if need be, and drops whatever has arrived unasked. */
    void prepare(ModbusSettings settings) throws DeviceException, IOException;

    void write(byte[] frame) throws IOException;

    /** Reads up to {@code count} bytes; 0 if none came in time. */
    int read(byte[] into, int offset, int count, int timeoutMillis) throws IOException;

    /** Says that a whole reply has come. */
    default void noteReply() {}

    @Override
    void close();
}
