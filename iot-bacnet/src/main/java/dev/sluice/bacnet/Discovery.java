package dev.sluice.bacnet;

import static java.util.Objects.requireNonNullElse;

import com.serotonin.bacnet4j.LocalDevice;
import com.serotonin.bacnet4j.RemoteDevice;
import com.serotonin.bacnet4j.event.DeviceEventAdapter;
import com.serotonin.bacnet4j.service.unconfirmed.WhoIsRequest;
import com.serotonin.bacnet4j.type.constructed.Address;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.OctetString;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.core.loop.Threads;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds devices by Who-Is. */
final class Discovery {

    private static final int MOST_DEVICES = 10_000;
    private static final int ASKED_AT_ONCE = 16;
    private static final Duration NAME_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration NAMING_TIME = Duration.ofSeconds(60);

    private record Found(int instance, Route route) {}

    private Discovery() {}

    static Route locate(Station station, int instance, int port, Duration timeout) throws DeviceException {
        return listen(station, null, port, instance, instance, timeout).stream()
                .findFirst()
                .orElseThrow(() -> DeviceException.unreachable("instance " + instance
                        + " did not answer Who-Is; give its host, or check the broadcast address"))
                .route();
    }

    static List<Map<String, Object>> search(Station station, Fields request) throws DeviceException {
        String address =
                request.matching("address", "[\\w.-]{1,253}", "a host name or IPv4 address; the port goes in port");
        int port = request.integer("port", 1, 65_535, BacnetSettings.STANDARD_PORT);
        int low = request.integer("low", 0, BacnetSettings.LAST_INSTANCE, 0);
        int high = request.integer("high", low, BacnetSettings.LAST_INSTANCE, BacnetSettings.LAST_INSTANCE);
        Duration wait = request.duration("wait", "100ms", "30s", Duration.ofSeconds(3));
        request.rejectUnread("is not part of a discovery, which has address, port, wait, low, high and site.");
        request.throwIfInvalid();
        var found = new ArrayList<>(listen(station, address, port, low, high, wait));
        if (address != null) {
            var direct = new Route(new Address(Route.endpoint(address, port)), null);
            found.removeIf(device -> !requireNonNullElse(
                            device.route().router(), device.route().address().getMacAddress())
                    .equals(direct.address().getMacAddress()));
            if (found.stream().noneMatch(device -> device.route().router() == null)) {
                askDirectly(station, direct)
                        .filter(device -> device.instance() >= low && device.instance() <= high)
                        .ifPresent(found::add);
            }
        }
        found.sort(Comparator.comparingInt(Found::instance));
        return describe(station, found);
    }

    private static Set<Found> listen(Station station, @Nullable String host, int port, int low, int high, Duration wait)
            throws DeviceException {
        LocalDevice local = station.open();
        Set<Found> found = ConcurrentHashMap.newKeySet();
        var enough = new CompletableFuture<Boolean>();
        var listener = new DeviceEventAdapter() {
            @Override
            public void iAmReceived(RemoteDevice device) {
                int instance = device.getInstanceNumber();
                Address address = device.getAddress();
                if (instance >= low && instance <= high && found.size() < MOST_DEVICES) {
                    OctetString router = local.getNetwork()
                            .getTransport()
                            .getNetworkRouters()
                            .get(address.getNetworkNumber().intValue());
                    found.add(new Found(
                            instance,
                            new Route(
                                    new Address(address.getNetworkNumber().intValue(), address.getMacAddress()),
                                    router)));
                    if (low == high) {
                        enough.complete(true);
                    }
                }
            }
        };
        local.getEventHandler().addListener(listener);
        try {
            station.whoIs(
                    host,
                    port,
                    low == 0 && high == BacnetSettings.LAST_INSTANCE
                            ? new WhoIsRequest()
                            : new WhoIsRequest(low, high));
            enough.completeOnTimeout(false, wait.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            return found;
        } finally {
            local.getEventHandler().removeListener(listener);
        }
    }

    /** Many devices broadcast their I-Am, which does not leave their subnet. */
    private static Optional<Found> askDirectly(Station station, Route route) {
        try {
            return Peer.stranger(station, route, null, NAME_TIMEOUT)
                    .about(PropertyIdentifier.objectIdentifier)
                    .as(ObjectIdentifier.class)
                    .map(id -> new Found(id.getInstanceNumber(), route));
        } catch (DeviceException nobodyThere) {
            return Optional.empty();
        }
    }

    private static List<Map<String, Object>> describe(Station station, List<Found> found) {
        ExecutorService threads = Executors.newFixedThreadPool(ASKED_AT_ONCE, Threads.named("bacnet-discovery"));
        long deadline = System.nanoTime() + NAMING_TIME.toNanos();
        try {
            List<CompletableFuture<Map<String, Object>>> items = found.stream()
                    .map(device -> CompletableFuture.supplyAsync(
                            () -> describe(station, device, System.nanoTime() - deadline < 0), threads))
                    .toList();
            return items.stream().map(CompletableFuture::join).toList();
        } finally {
            threads.shutdown();
        }
    }

    private static Map<String, Object> describe(Station station, Found device, boolean askNames) {
        var item = new LinkedHashMap<String, Object>(Map.of("deviceInstance", device.instance()));
        item.putAll(device.route().fields());
        item.put("name", "device " + device.instance());
        item.put("vendor", "");
        Peer peer = Peer.stranger(station, device.route(), device.instance(), NAME_TIMEOUT);
        try {
            if (askNames) {
                peer.about(PropertyIdentifier.objectName).text().ifPresent(name -> item.put("name", name));
                peer.about(PropertyIdentifier.vendorIdentifier)
                        .as(UnsignedInteger.class)
                        .ifPresent(id -> item.put("vendor", "vendor " + id.longValue()));
                peer.about(PropertyIdentifier.vendorName).text().ifPresent(name -> item.put("vendor", name));
            }
        } catch (DeviceException e) {
            item.put("error", e.reason());
        }
        return item;
    }
}
