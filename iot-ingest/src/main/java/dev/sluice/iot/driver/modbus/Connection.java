package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.util.ModbusUtil;
import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The TCP connection to a device or gateway, some of which hang up after each reply. Its errors name no address. */
final class Connection implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Connection.class);

    /** How long after its reply such a device may take to hang up. */
    private static final long FAREWELL = TimeUnit.MILLISECONDS.toNanos(250);

    private @Nullable Socket socket;
    private int replies;
    private long repliedAt;

    /** Whether the other end has been seen to answer twice on one connection. */
    private boolean lasting;

    /** A socket that a request can be sent on. */
    Socket open(ModbusSettings settings) throws DeviceException {
        if (socket != null && replies == 1 && !lasting && hangsUp(socket)) {
            close();
        }
        if (socket == null) {
            socket = connect(settings);
            ModbusUtil.sleep(settings.connectDelay().toMillis());
        }
        return socket;
    }

    void noteReply() {
        replies = Math.min(replies + 1, 2);
        repliedAt = System.nanoTime();
        lasting |= replies == 2;
    }

    /** Closes it, as the other end has. Returns whether it had worked before. */
    boolean noteLoss() {
        boolean worked = replies > 0;
        lasting &= replies != 1;
        close();
        return worked;
    }

    private boolean hangsUp(Socket open) {
        try {
            open.setSoTimeout(
                    (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(repliedAt + FAREWELL - System.nanoTime())));
            // A byte that nobody asked for is as good a reason to start afresh.
            var unused = open.getInputStream().read();
            return true;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }

    private static Socket connect(ModbusSettings settings) throws DeviceException {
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

    @Override
    public void close() {
        close(socket);
        socket = null;
        replies = 0;
    }

    private static void close(@Nullable Socket socket) {
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            log.debug("A Modbus connection did not close cleanly", e);
        }
    }
}
