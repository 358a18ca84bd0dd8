package dev.sluice.core.database;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** The driver makes this from its name and a string, so the way back to the connection's record is a static one. */
public final class WatchedSocketFactory extends SocketFactory {

    static final Map<String, OpenConnection> CONNECTING = new ConcurrentHashMap<>();

    private final @Nullable OpenConnection connection;

    public WatchedSocketFactory(String id) {
        connection = CONNECTING.get(id);
    }

    @Override
    public Socket createSocket() {
        WatchedSocket socket = new WatchedSocket();
        if (connection != null) {
            connection.use(socket);
        }
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
        throw connectsItself();
    }

    private static SocketException connectsItself() {
        return new SocketException("The driver is expected to connect its sockets itself");
    }
}
