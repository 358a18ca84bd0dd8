package dev.sluice.iot.modbus;

import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and closes TCP connections, with errors that name no address. */
final class Sockets {

    private static final Logger log = LoggerFactory.getLogger(Sockets.class);

    private Sockets() {}

    static Socket connect(ModbusSettings settings) throws DeviceException {
        var socket = new Socket();
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(settings.endpoint(), settings.port()), settings.timeoutMillis());
            return socket;
        } catch (IOException e) {
            close(socket);
            throw DeviceException.unreachable("cannot connect: "
                    + (e instanceof UnknownHostException
                            ? "the host name is unknown"
                            : String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT)));
        }
    }

    static void close(@Nullable Socket socket) {
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            log.debug("A Modbus connection did not close cleanly", e);
        }
    }
}
