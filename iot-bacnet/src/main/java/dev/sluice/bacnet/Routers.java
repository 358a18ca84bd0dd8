package dev.sluice.bacnet;

import com.serotonin.bacnet4j.type.primitive.OctetString;
import dev.sluice.iot.driver.DeviceException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Keeps each network number with one router at a time. The library has one router for a number, and looks it up only
 * when a queued request leaves, so two buildings that both have a network 5 would get each other's reads and writes.
 */
final class Routers {

    /** Far longer than a request is queued, and short enough to let a router move. */
    private static final long HELD_FOR = TimeUnit.SECONDS.toNanos(10);

    private record Claim(OctetString router, long at) {}

    private final Map<Integer, Claim> claims = new HashMap<>();

    synchronized void claim(int network, OctetString router) throws DeviceException {
        long now = System.nanoTime();
        Claim held = claims.get(network);
        if (held != null && !held.router().equals(router) && now - held.at() < HELD_FOR) {
            throw DeviceException.unreachable("this poller reaches network " + network
                    + " through another router; renumber one of the networks, or give them different sites");
        }
        claims.put(network, new Claim(router, now));
    }
}
