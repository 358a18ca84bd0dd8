package dev.sluice.bacnet;

import com.serotonin.bacnet4j.RemoteDevice;
import com.serotonin.bacnet4j.event.DeviceEventAdapter;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.PropertyValue;
import com.serotonin.bacnet4j.type.constructed.SequenceOf;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.driver.DeviceException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Looks for signs that a device has restarted, and so has forgotten its subscriptions. */
final class RestartWatch extends DeviceEventAdapter {

    private static final long ASK_EVERY = TimeUnit.MILLISECONDS.toNanos(900);

    /** Each Who-Is of any workstation brings an I-Am, and must not keep a slow line busy with subscriptions. */
    private static final long HEEDED_EVERY = TimeUnit.SECONDS.toNanos(3);

    private final Peer peer;
    private final Runnable pollSoon;
    private volatile boolean suspected;
    private @Nullable Encodable startedAt;
    private boolean statesNone;
    private long askAt = System.nanoTime();
    private long heedAt = System.nanoTime();

    RestartWatch(Peer peer, Runnable pollSoon) {
        this.peer = peer;
        this.pollSoon = pollSoon;
    }

    /** For a poll that reads no point, and so would not show that the device has gone. The question for its time of restart does. */
    void checkPresence() throws DeviceException {
        if (statesNone && System.nanoTime() - askAt >= 0) {
            askAt = System.nanoTime() + ASK_EVERY;
            peer.about(PropertyIdentifier.objectIdentifier);
        }
    }

    /** Whether to subscribe afresh now. */
    boolean check() throws DeviceException {
        long now = System.nanoTime();
        if (!statesNone && now - askAt >= 0) {
            askAt = now + ASK_EVERY;
            Encodable stated =
                    peer.about(PropertyIdentifier.timeOfDeviceRestart).value();
            if (startedAt != null && stated != null && !stated.equals(startedAt)) {
                suspected = true;
            }
            startedAt = stated == null ? startedAt : stated;
            statesNone = startedAt == null;
        }
        if (!suspected || now - heedAt < 0) {
            return false;
        }
        suspected = false;
        heedAt = now + HEEDED_EVERY;
        return true;
    }

    void suspect() {
        if (!suspected) {
            suspected = true;
            pollSoon.run();
        }
    }

    @Override
    public void iAmReceived(RemoteDevice device) {
        if (device.getInstanceNumber() == peer.id().getInstanceNumber()) {
            suspect();
        }
    }

    /** A notification about the device object itself is how the standard has a restart announced. */
    @Override
    public void covNotificationReceived(
            UnsignedInteger subscriber,
            ObjectIdentifier device,
            ObjectIdentifier object,
            UnsignedInteger timeLeft,
            SequenceOf<PropertyValue> values) {
        if (object.equals(peer.id())) {
            suspect();
        }
    }
}
