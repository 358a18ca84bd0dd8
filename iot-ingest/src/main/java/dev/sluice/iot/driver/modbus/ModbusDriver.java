package dev.sluice.iot.driver.modbus;

import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.driver.Driver;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Serves Modbus TCP, RTU over TCP and serial RTU. Units behind one address or port share a channel. */
@Component
@RunsOnEdge
public class ModbusDriver implements Driver {

    @Override
    public Set<String> protocols() {
        return Set.of(ModbusSettings.TCP, ModbusSettings.RTU_OVER_TCP, ModbusSettings.RTU);
    }

    @Override
    public Map<String, Object> deviceSettings(String protocol, Fields given) {
        return ModbusSettings.read(protocol, given, Duration.ZERO).fields();
    }

    @Override
    public String linkName(String protocol, Fields settings) {
        return protocol + " "
                + (protocol.equals(ModbusSettings.RTU)
                        ? settings.text("serialPort")
                        : settings.text("host", "").toLowerCase(Locale.ROOT) + ":" + settings.text("port"));
    }

    @Override
    public List<String> pointColumns() {
        return LocationColumns.NAMES;
    }

    @Override
    public Map<String, Object> pointSettings(Fields row) {
        Location location = LocationColumns.read(row);
        return location == null ? Map.of() : location.columns();
    }

    @Override
    public List<String> review(List<PointDefinition> points) {
        return Overlaps.in(points);
    }

    @Override
    public Optional<String> identitySetting() {
        return Optional.of("unitId");
    }

    @Override
    public boolean allowsOneMaster(Device device) {
        return !device.definition().protocol().equals(ModbusSettings.TCP);
    }

    @Override
    public Link link(Device device) {
        return new ChannelLink(
                switch (device.definition().protocol()) {
                    case ModbusSettings.TCP -> new TcpChannel();
                    case ModbusSettings.RTU_OVER_TCP -> new RtuChannel(new SocketLine());
                    default -> new RtuChannel(new SerialLine());
                });
    }

    private record ChannelLink(ModbusChannel channel) implements Link {

        @Override
        public Session session(Device device, List<Point> points, Consumer<List<Reading>> unsolicited) {
            return new ModbusSession(channel, ModbusSettings.of(device.definition()), points);
        }

        @Override
        public void close() {
            channel.close();
        }
    }
}
