package dev.sluice.iot.driver.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.clock.Freezes;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.SecretKeeper;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.pipeline.push.PushClock;
import dev.sluice.iot.value.CentreClock;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.messaging.MessageChannel;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Serves {@code mqtt}. */
@Component
@RunsOnEdge
class MqttDriver implements Driver {

    static final String PROTOCOL = "mqtt";

    private static final int LONGEST_PASSWORD = 4096;

    private final MessageChannel flow;
    private @Nullable SecretKeeper secrets;
    private final KeyPrefix stage;
    private final ValueSettings limits;
    private final CentreClock centre;
    private final Freezes freezes;
    private final ObjectProvider<DeviceSource> devices;
    private final Supplier<PushClock> clock = SingletonSupplier.of(() -> new PushClock(System::currentTimeMillis));

    MqttDriver(
            @Qualifier("mqttArrivals") MessageChannel flow,
            KeyPrefix stage,
            ValueSettings limits,
            CentreClock centre,
            Freezes freezes,
            ObjectProvider<DeviceSource> devices) {
        this.centre = centre;
        this.flow = flow;

        this.stage = stage;
        this.limits = limits;
        this.freezes = freezes;
        this.devices = devices;
    }

    @Override
    public void useSecrets(SecretKeeper keeper) {
        secrets = keeper;
    }

    @Override
    public Set<String> protocols() {
        return Set.of(PROTOCOL);
    }

    @Override
    public Map<String, Object> deviceSettings(String protocol, Fields given) {
        String password = given.text("password");
        if (password != null && (password.length() > LONGEST_PASSWORD || password.indexOf('\0') >= 0)) {
            given.reject("password", "must be text of up to " + LONGEST_PASSWORD + " characters.");
        }
        String key = BrokerTls.checkedKey(given);
        SecretKeeper keeper = requireNonNull(secrets);
        return BrokerSettings.read(
                        given, password == null ? null : keeper.seal(password), key == null ? null : keeper.seal(key))
                .fields();
    }

    @Override
    public String linkName(String protocol, Fields settings) {
        return BrokerSettings.read(settings, null, null).linkName();
    }

    @Override
    public List<String> pointColumns() {
        return Source.COLUMNS;
    }

    @Override
    public Map<String, Object> pointSettings(Fields row) {
        return Source.read(row).columns();
    }

    @Override
    public Link link(Device device) {
        String clientId =
                requireNonNullElse(BrokerSettings.of(device.definition()).clientId(), clientIdOf(device.definition()));
        return new BrokerLink(
                clientId,
                flow,
                requireNonNull(secrets),
                freezes,
                point -> new PointReader(point, limits, clock.get(), centre),
                id -> devices.getObject().latest(id));
    }

    @Override
    public Duration defaultTimeout() {
        return Duration.ofSeconds(5);
    }

    /** A broker throws out the older of two clients with one id. */
    @Override
    public boolean allowsOneMaster(Device device) {
        return true;
    }

    /** The same on every poller of the site, so that a successor finds the session. Every broker takes 23 letters and digits. */
    private String clientIdOf(DeviceDefinition device) {
        UUID digest = UUID.nameUUIDFromBytes(
                stage.key(device.site(), String.valueOf(device.link())).getBytes(UTF_8));
        return "sluice" + HexFormat.of().toHexDigits(digest.getMostSignificantBits());
    }
}
