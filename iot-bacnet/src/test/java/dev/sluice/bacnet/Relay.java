package dev.sluice.bacnet;

import dev.sluice.local.Ports;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A UDP peer that answers each datagram as a test says, to play a router, a BBMD or a limited device. */
final class Relay implements AutoCloseable {

    /** Takes and returns whole datagrams; null is no answer. */
    interface Script {
        byte[] answer(byte[] request) throws IOException;
    }

    final int port = Ports.free();
    private final DatagramSocket socket;
    private final DatagramSocket sender;

    /** One that listens on the broadcast address answers from 127.0.0.1, as a device would. */
    Relay(String address, Script script) throws IOException {
        socket = new DatagramSocket(port, InetAddress.getByName(address));
        sender = address.equals("127.0.0.1") ? socket : new DatagramSocket(port, InetAddress.getLoopbackAddress());
        var thread = new Thread(() -> serve(script));
        thread.setDaemon(true);
        thread.start();
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    /** A datagram with this BVLC function, and the parts as its content. */
    static byte[] datagram(int function, byte[]... parts) {
        int length = 4 + Stream.of(parts).mapToInt(part -> part.length).sum();
        ByteBuffer datagram = ByteBuffer.allocate(length)
                .put((byte) 0x81)
                .put((byte) function)
                .putShort((short) length);
        Stream.of(parts).forEach(datagram::put);
        return datagram.array();
    }

    /** Has a device on loopback answer. */
    static byte[] forward(byte[] request, int port) throws IOException {
        try (var socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.setSoTimeout(20_000);
            socket.send(new DatagramPacket(request, request.length, socket.getLocalAddress(), port));
            var reply = new DatagramPacket(new byte[2048], 2048);
            socket.receive(reply);
            return Arrays.copyOf(reply.getData(), reply.getLength());
        }
    }

    private void serve(Script script) {
        try {
            while (true) {
                var packet = new DatagramPacket(new byte[2048], 2048);
                socket.receive(packet);
                byte[] reply = script.answer(Arrays.copyOf(packet.getData(), packet.getLength()));
                if (reply != null) {
                    sender.send(new DatagramPacket(reply, reply.length, packet.getSocketAddress()));
                }
            }
        } catch (IOException e) {
            // The test has closed the socket.
        }
    }

    @Override
    public void close() {
        socket.close();
        sender.close();
    }
}
