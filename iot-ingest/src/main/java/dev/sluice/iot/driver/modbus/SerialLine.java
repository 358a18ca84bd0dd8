package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import com.fazecast.jSerialComm.SerialPort;
import com.fazecast.jSerialComm.SerialPortInvalidPortException;
import com.ghgande.j2mod.modbus.util.ModbusUtil;
import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A serial port of the poller's own machine. */
final class SerialLine implements Line {

    /** Drivers count read timeouts in tenths of a second, so longer waits are made of these. */
    private static final int READ_SLICE_MILLIS = 100;

    private @Nullable SerialPort port;
    private ModbusSettings.@Nullable Serial current;

    @Override
    public void prepare(ModbusSettings settings) throws DeviceException {
        ModbusSettings.Serial serial = requireNonNull(settings.serial());
        if (port == null || !serial.equals(current)) {
            close();
            port = open(settings.endpoint(), serial);
            current = serial;
            ModbusUtil.sleep(settings.connectDelay().toMillis());
        }
        // Frames are told apart by 3.5 characters of silence, and by no less than 1.75 ms.
        LockSupport.parkNanos(Math.max(1_750_000, 38_500_000_000L / serial.baudRate()));
        port.flushIOBuffers();
    }

    private static SerialPort open(String name, ModbusSettings.Serial serial) throws DeviceException {
        SerialPort port;
        try {
            port = SerialPort.getCommPort(name);
        } catch (SerialPortInvalidPortException e) {
            throw DeviceException.unreachable("the serial port does not exist on the poller's machine");
        }
        int parity = switch (serial.parity()) {
            case "even" -> SerialPort.EVEN_PARITY;
            case "odd" -> SerialPort.ODD_PARITY;
            default -> SerialPort.NO_PARITY;
        };
        port.setComPortParameters(
                serial.baudRate(),
                8,
                serial.stopBits() == 2 ? SerialPort.TWO_STOP_BITS : SerialPort.ONE_STOP_BIT,
                parity);
        port.setComPortTimeouts(SerialPort.TIMEOUT_READ_SEMI_BLOCKING, READ_SLICE_MILLIS, 0);
        if (!port.openPort(0)) {
            throw DeviceException.unreachable(
                    "cannot open the serial port (error %d); it may be in use, or not open to this user"
                            .formatted(port.getLastErrorCode()));
        }
        return port;
    }

    @Override
    public void write(byte[] frame) throws IOException {
        if (requireNonNull(port).writeBytes(frame, frame.length) != frame.length) {
            throw new IOException("the serial port took no data");
        }
    }

    @Override
    public int read(byte[] into, int offset, int count, int timeoutMillis) throws IOException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        int read;
        do {
            read = requireNonNull(port).readBytes(into, count, offset);
        } while (read == 0 && System.nanoTime() - deadline < 0);
        if (read < 0) {
            throw new IOException("the serial port has gone");
        }
        return read;
    }

    @Override
    public void close() {
        if (port != null) {
            port.closePort();
        }
        port = null;
    }
}
