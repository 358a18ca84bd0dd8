package dev.sluice.system;

import dev.sluice.testing.Customer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A Modbus TCP device whose only register counts its reads, so that a reading that was lost shows as a missing number. */
public final class CountingMeter implements AutoCloseable {
    private static final int REQUEST_BYTES = 12;

    private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger reads = new AtomicInteger();

    public CountingMeter() throws IOException {
        threads.execute(this::accept);
    }

    public void register(Customer owner, String name) {
        owner.admin()
                .put(
                        "/devices/" + name,
                        Map.of(
                                "protocol",
                                "modbus-tcp",
                                "host",
                                "127.0.0.1",
                                "port",
                                server.getLocalPort(),
                                "pollInterval",
                                "250ms",
                                "timeout",
                                "20s"))
                .ok();
        owner.api()
                .send(
                        "PUT",
                        "/devices/" + name + "/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type\nreads,input,0,uint16\n")
                .ok();
    }

    public int reads() {
        return reads.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket poller = server.accept();
                threads.execute(() -> serve(poller));
            }
        } catch (IOException e) {
            // It was closed.
        }
    }

    private void serve(Socket poller) {
        try (poller) {
            byte[] request = new byte[REQUEST_BYTES];
            while (poller.getInputStream().readNBytes(request, 0, REQUEST_BYTES) == REQUEST_BYTES) {
                poller.getOutputStream()
                        .write(ByteBuffer.allocate(11)
                                .put(request, 0, 4)
                                .putShort((short) 5)
                                .put(request, 6, 2)
                                .put((byte) 2)
                                .putShort((short) reads.incrementAndGet())
                                .array());
            }
        } catch (IOException e) {
            // The poller hung up.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }
}
