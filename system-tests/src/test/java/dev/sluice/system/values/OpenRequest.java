package dev.sluice.system.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.Api;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/** A request on a socket of its own, whose client sends and reads only when a test says so. */
final class OpenRequest implements AutoCloseable {
    private final Socket socket = new Socket();

    /** It announces a body of {@code length} bytes, and sends {@code start} of it. */
    OpenRequest(Api api, String method, String path, long length, String start) {
        try {
            socket.setReceiveBufferSize(4096);
            socket.connect(new InetSocketAddress(
                    InetAddress.getLoopbackAddress(), api.address().getPort()));
            socket.setSoTimeout((int) Site.PATIENCE.toMillis());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        send(
                "%s /api/v1%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Type: application/x-ndjson\r\nContent-Length: %d\r\n\r\n%s"
                        .formatted(method, path, api.headers().get("Authorization"), length, start));
    }

    /** False if the server has hung up. */
    boolean send(String text) {
        try {
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    boolean isAnswered() {
        try {
            return socket.getInputStream().available() > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the reply, and reads no more of it than this. */
    int status() {
        try {
            return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
