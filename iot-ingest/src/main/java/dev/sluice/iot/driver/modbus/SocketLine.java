package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.driver.DeviceException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** A serial line behind a transparent TCP gateway. */
final class SocketLine implements Line {

    private final Connection connection = new Connection();
    private @Nullable Socket socket;

    @Override
    public void prepare(ModbusSettings settings) throws DeviceException, IOException {
        socket = connection.open(settings);
        InputStream in = socket.getInputStream();
        in.skipNBytes(in.available());
    }

    @Override
    public void write(byte[] frame) throws IOException {
        requireNonNull(socket).getOutputStream().write(frame);
    }

    @Override
    public int read(byte[] into, int offset, int count, int timeoutMillis) throws IOException {
        Socket open = requireNonNull(socket);
        open.setSoTimeout(timeoutMillis);
        try {
            int read = open.getInputStream().read(into, offset, count);
            if (read < 0) {
                throw new EOFException("closed by the other end");
            }
            return read;
        } catch (SocketTimeoutException e) {
            return 0;
        } catch (IOException e) {
            connection.noteLoss();
            throw e;
        }
    }

    @Override
    public void noteReply() {
        connection.noteReply();
    }

    @Override
    public void close() {
        connection.close();
    }
}
