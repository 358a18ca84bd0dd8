package dev.sluice.local;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

public final class Ports {
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    /** Test runs that share a machine each take a part of the range, numbered from 1. */
    private static final int PARTS = Integer.getInteger("sluice.port-ranges", 1);

    private static final int SIZE = 12_000 / PARTS;
    private static final int FIRST = 20_000 + SIZE * (Integer.getInteger("sluice.port-range", 1) - 1);

    private Ports() {}

    /** A port below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
    public static int free() {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST, FIRST + SIZE)
                .filter(port -> HANDED_OUT.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> new LocalServiceException("No loopback port is free between 20000 and 32000."));
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
