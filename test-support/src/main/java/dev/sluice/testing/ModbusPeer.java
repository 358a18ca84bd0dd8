package dev.sluice.testing;

import static java.util.Objects.requireNonNull;

import dev.sluice.local.Ports;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Modbus units behind one loopback port, which misbehave on request. It shares no code with the driver, so that the
 * two cannot agree on a mistake. An address that was never set does not exist.
 */
public final class ModbusPeer implements AutoCloseable {

    public static final int COIL = 1;
    public static final int DISCRETE = 2;
    public static final int HOLDING = 3;
    public static final int INPUT = 4;

    private static final int LONGEST_FRAME = 512;

    /** For a single write, {@code count} is the value. */
    public record Request(int unit, int function, int address, int count) {

        public boolean isWrite() {
            return function > INPUT;
        }
    }

    /** How to answer. A request that gets no answer, or an exception, is carried out all the same. */
    public record Conduct(long delayMillis, boolean silent, int unitShift, boolean corrupt, int exception) {

        public static final Conduct PROPER = new Conduct(0, false, 0, false, 0);
        public static final Conduct SILENT = new Conduct(0, true, 0, false, 0);
        public static final Conduct WRONG_UNIT = new Conduct(0, false, 1, false, 0);
        public static final Conduct CORRUPT = new Conduct(0, false, 0, true, 0);

        public static Conduct exception(int code) {
            return new Conduct(0, false, 0, false, code);
        }

        public static Conduct late(long millis) {
            return new Conduct(millis, false, 0, false, 0);
        }
    }

    private record Cell(int unit, int table, int address) {}

    private final boolean rtu;
    private final int port = Ports.free();
    private final Map<Cell, Integer> cells = new ConcurrentHashMap<>();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Function<Request, Conduct> conduct = request -> Conduct.PROPER;
    private volatile @Nullable ServerSocket listener;
    private volatile CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);
    private volatile @Nullable OutputStream newest;
    private volatile boolean hangsUp;
    private volatile boolean echoes;
    private volatile long deafMillis;

    private ModbusPeer(boolean rtu) {
        this.rtu = rtu;
    }

    public static ModbusPeer tcp() {
        return new ModbusPeer(false).start();
    }

    /** Like a transparent serial gateway, it passes a late reply to whoever is connected by then. */
    public static ModbusPeer rtu() {
        return new ModbusPeer(true).start();
    }

    /** The body of a device for one of the units. */
    public Map<String, Object> device(int unit) {
        return new HashMap<>(Map.of(
                "protocol",
                rtu ? "modbus-rtu-over-tcp" : "modbus-tcp",
                "host",
                "127.0.0.1",
                "port",
                port,
                "unitId",
                unit));
    }

    public ModbusPeer set(int unit, int table, int address, int... values) {
        for (int i = 0; i < values.length; i++) {
            cells.put(new Cell(unit, table, address + i), values[i] & 0xFFFF);
        }
        return this;
    }

    public int get(int unit, int table, int address) {
        return requireNonNull(cells.get(new Cell(unit, table, address)));
    }

    /** The function runs before each request is carried out. */
    public void behave(Function<Request, Conduct> next) {
        conduct = next;
    }

    public void hangUpAfterEachReply() {
        hangsUp = true;
    }

    /** As some RS-485 adapters do. */
    public void echoRequests() {
        echoes = true;
    }

    public void ignoreRequestsAfterAConnect(Duration time) {
        deafMillis = time.toMillis();
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public int openConnections() {
        return connections.size();
    }

    /** Listens again, on the same port. */
    public ModbusPeer start() {
        try {
            ServerSocket server = new ServerSocket(port, 64, InetAddress.getLoopbackAddress());
            listener = server;
            accepting = CompletableFuture.runAsync(() -> accept(server), threads);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void stop() throws IOException {
        requireNonNull(listener).close();
        // A closed listener can still take a reconnect, until the thread that waits on it has woken.
        accepting.join();
        for (Socket connection : connections) {
            connection.close();
        }
    }

    /** Answers on a pair of streams, such as a serial port's, until they end. */
    public void serve(InputStream from, OutputStream to) throws IOException, InterruptedException {
        var in = new DataInputStream(new BufferedInputStream(from));
        newest = to;
        long hearsFrom = System.currentTimeMillis() + deafMillis;
        while (true) {
            in.mark(LONGEST_FRAME);
            byte[] header = new byte[rtu ? 0 : 6];
            in.readFully(header);
            var request = new Request(
                    in.readUnsignedByte(), in.readUnsignedByte(), in.readUnsignedShort(), in.readUnsignedShort());
            byte[] data = in.readNBytes(request.function() >= 15 ? in.readUnsignedByte() : 0);
            in.skipNBytes(rtu ? 2 : 0);
            if (echoes) {
                in.reset();
                to.write(in.readNBytes(request.function() >= 15 ? 9 + data.length : 8));
            }
            if (System.currentTimeMillis() < hearsFrom) {
                continue;
            }
            requests.add(request);
            Conduct how = conduct.apply(request);
            byte[] reply = carryOut(request, ByteBuffer.wrap(data));
            if (how.exception() > 0) {
                reply = new byte[] {(byte) (request.function() | 0x80), (byte) how.exception()};
            }
            if (how.delayMillis() > 0) {
                Thread.sleep(how.delayMillis());
            }
            if (!how.silent()) {
                (rtu ? requireNonNull(newest) : to)
                        .write(frame(header, request.unit() + how.unitShift(), reply, how.corrupt()));
                if (hangsUp) {
                    return;
                }
            }
        }
    }

    private void accept(ServerSocket server) {
        try {
            while (true) {
                Socket connection = server.accept();
                connections.add(connection);
                threads.execute(() -> converse(connection));
            }
        } catch (IOException e) {
            // The listener was closed.
        }
    }

    private void converse(Socket connection) {
        try (connection) {
            serve(connection.getInputStream(), connection.getOutputStream());
        } catch (IOException | InterruptedException e) {
            // Either side hung up.
        } finally {
            connections.remove(connection);
        }
    }

    private synchronized byte[] carryOut(Request request, ByteBuffer data) {
        int function = request.function();
        int table = function == 5 || function == 15 ? COIL : request.isWrite() ? HOLDING : function;
        int count = function == 5 || function == 6 ? 1 : request.count();
        if (!IntStream.range(0, count)
                .allMatch(i -> cells.containsKey(new Cell(request.unit(), table, request.address() + i)))) {
            return new byte[] {(byte) (function | 0x80), 2};
        }
        if (!request.isWrite()) {
            return read(request);
        }
        for (int i = 0; i < count; i++) {
            set(
                    request.unit(),
                    table,
                    request.address() + i,
                    switch (function) {
                        case 5 -> request.count() >> 15;
                        case 6 -> request.count();
                        case 15 -> data.get(i / 8) >> (i % 8) & 1;
                        default -> data.getShort();
                    });
        }
        return ByteBuffer.allocate(5)
                .put((byte) function)
                .putShort((short) request.address())
                .putShort((short) request.count())
                .array();
    }

    private byte[] read(Request request) {
        boolean bits = request.function() <= DISCRETE;
        int size = bits ? (request.count() + 7) / 8 : request.count() * 2;
        ByteBuffer reply =
                ByteBuffer.allocate(2 + size).put((byte) request.function()).put((byte) size);
        for (int i = 0; i < request.count(); i++) {
            int value = get(request.unit(), request.function(), request.address() + i);
            if (bits) {
                reply.put(2 + i / 8, (byte) (reply.get(2 + i / 8) | value << (i % 8)));
            } else {
                reply.putShort((short) value);
            }
        }
        return reply.array();
    }

    private byte[] frame(byte[] header, int unit, byte[] reply, boolean corrupt) {
        if (!rtu) {
            return ByteBuffer.allocate(7 + reply.length)
                    .put(header, 0, 4)
                    .putShort((short) (reply.length + 1))
                    .put((byte) unit)
                    .put(reply)
                    .array();
        }
        byte[] frame = ByteBuffer.allocate(3 + reply.length)
                .put((byte) unit)
                .put(reply)
                .array();
        int crc = 0xFFFF;
        for (int i = 0; i <= reply.length; i++) {
            crc ^= frame[i] & 0xFF;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >> 1) ^ ((crc & 1) * 0xA001);
            }
        }
        frame[reply.length] ^= (byte) (corrupt ? 1 : 0);
        frame[reply.length + 1] = (byte) crc;
        frame[reply.length + 2] = (byte) (crc >> 8);
        return frame;
    }

    @Override
    public void close() throws IOException {
        stop();
        threads.shutdownNow();
    }
}
