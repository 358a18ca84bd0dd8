package dev.sluice.testing;

import dev.sluice.local.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback address in front of a server, as a virtual IP or a load balancer is. A test moves it, or breaks it. */
public final class Relay implements AutoCloseable {

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicInteger silences = new AtomicInteger();

    private volatile int target;
    private volatile long delayMillis;
    private volatile boolean losesReplies;

    public Relay(int target) {
        this.target = target;
        try {
            listener = new ServerSocket(Ports.free(), 256, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** New connections go to this port, and open ones stay where they are. */
    public void moveTo(int port) {
        target = port;
    }

    /** Open connections swallow whatever is sent, and never close. New ones work. */
    public void silenceOpenConnections() {
        silences.incrementAndGet();
    }

    /** Holds back each piece that passes, in either direction. */
    public void delay(Duration each) {
        delayMillis = each.toMillis();
    }

    /** Requests still arrive. */
    public void loseReplies(boolean lose) {
        losesReplies = lose;
    }

    /** Closes every connection, and refuses new ones until it is moved. */
    public void cut() {
        moveTo(0);
        sockets.forEach(this::drop);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                sockets.add(client);
                threads.execute(() -> connect(client));
            }
        } catch (IOException e) {
            // The relay was closed.
        }
    }

    private void connect(Socket client) {
        int born = silences.get();
        try {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.add(server);
            threads.execute(() -> pump(server, client, born, true));
            pump(client, server, born, false);
        } catch (IOException e) {
            drop(client);
        }
    }

    private void pump(Socket from, Socket to, int born, boolean replies) {
        byte[] buffer = new byte[65_536];
        try {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                Thread.sleep(delayMillis);
                if (silences.get() == born && !(replies && losesReplies)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException | InterruptedException e) {
            // One side hung up.
        }
        drop(from);
        if (silences.get() == born) {
            drop(to);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed either way.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }
}
