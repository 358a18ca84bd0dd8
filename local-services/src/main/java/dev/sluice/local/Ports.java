package dev.sluice.local;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

public final class Ports {
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private static final int SIZE = 2000;

    /** Test runs that share a machine each take a range of their own, numbered from 1. Sluice itself has the range 0. */
    private static final int FIRST = 20_000 + SIZE * Integer.getInteger("sluice.port-range", 0);

    private Ports() {}

    /** A port below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
    public static int free() {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST, FIRST + SIZE)
                .filter(port -> HANDED_OUT.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> new LocalServiceException(
                        "No loopback port is free between " + FIRST + " and " + (FIRST + SIZE) + "."));
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
