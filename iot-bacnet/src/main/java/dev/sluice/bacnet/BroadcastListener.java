package dev.sluice.bacnet;

import com.serotonin.bacnet4j.npdu.MessageValidationException;
import com.serotonin.bacnet4j.npdu.NPDU;
import com.serotonin.bacnet4j.npdu.Network;
import com.serotonin.bacnet4j.npdu.ip.IpNetwork;
import com.serotonin.bacnet4j.npdu.ip.IpNetworkUtils;
import com.serotonin.bacnet4j.type.primitive.OctetString;
import com.serotonin.bacnet4j.util.sero.ByteQueue;
import dev.sluice.core.loop.Threads;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A socket that is bound to one address gets no broadcasts, such as most I-Am. This passes them on to it. */
final class BroadcastListener implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(BroadcastListener.class);
    private static final byte FORWARDED = 0x04;

    /** Some devices mark a broadcast as a unicast, 0x0A. */
    private static final Set<Byte> CARRY_A_MESSAGE = Set.of(FORWARDED, (byte) 0x0A, (byte) 0x0B);

    private static final int LONGEST_DATAGRAM = 2048;

    private final Network network;
    private final List<DatagramSocket> sockets = new ArrayList<>();

    BroadcastListener(Network network, BacnetSettings settings) throws IOException {
        this.network = network;
        for (InetAddress address : addressesFor(settings)) {
            var socket = new DatagramSocket(null);
            sockets.add(socket);
            try {
                socket.setReuseAddress(true);
                socket.bind(new InetSocketAddress(address, settings.port()));
                Threads.named("bacnet-broadcasts")
                        .newThread(() -> listen(socket))
                        .start();
            } catch (SocketException e) {
                log.warn("BACnet broadcasts to {} will be missed: {}", address.getHostAddress(), e.getMessage());
            }
        }
    }

    private static Set<InetAddress> addressesFor(BacnetSettings settings) throws IOException {
        InetAddress bound = InetAddress.getByName(settings.bind());
        if (bound.isAnyLocalAddress()) {
            return Set.of();
        }
        var addresses = new HashSet<>(Set.of(InetAddress.getByName(settings.broadcast())));
        NetworkInterface card = NetworkInterface.getByInetAddress(bound);
        if (card != null && !card.isLoopback()) {
            addresses.add(InetAddress.getByName("255.255.255.255"));
            card.getInterfaceAddresses().stream()
                    .filter(own -> own.getAddress().equals(bound))
                    .map(InterfaceAddress::getBroadcast)
                    .filter(Objects::nonNull)
                    .forEach(addresses::add);
        }
        addresses.remove(bound);
        return addresses;
    }

    private void listen(DatagramSocket socket) {
        while (!socket.isClosed()) {
            var packet = new DatagramPacket(new byte[LONGEST_DATAGRAM], LONGEST_DATAGRAM);
            try {
                socket.receive(packet);
                pass(packet);
            } catch (IOException | MessageValidationException | RuntimeException e) {
                log.debug("A BACnet broadcast was skipped", e);
            }
        }
    }

    private void pass(DatagramPacket packet) throws MessageValidationException {
        byte[] data = packet.getData();
        if (data[0] != IpNetwork.BVLC_TYPE || !CARRY_A_MESSAGE.contains(data[1])) {
            return;
        }
        int header = data[1] == FORWARDED ? 10 : 4;
        var message = new ByteQueue(data, header, packet.getLength() - header);
        OctetString sender = data[1] == FORWARDED
                ? new OctetString(Arrays.copyOfRange(data, 4, 10))
                : IpNetworkUtils.toOctetString(packet.getAddress().getAddress(), packet.getPort());

        NPDU parsed = network.parseNpduData(message, sender);
        if (parsed != null) {
            network.getTransport().incoming(parsed);
        }
    }

    @Override
    public void close() {
        sockets.forEach(DatagramSocket::close);
    }
}
