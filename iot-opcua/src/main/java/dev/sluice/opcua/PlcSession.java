package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.SecretKeeper;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/** One OPC UA device. A poll checks the line, the clock and the namespaces, and reads only what is not subscribed. */
final class PlcSession implements Session {

    private static final DataValue NO_NAMESPACE = new DataValue(StatusCodes.Bad_NodeIdUnknown);

    private final DeviceDefinition device;
    private final List<Point> points;
    private final Consumer<List<Reading>> unsolicited;
    private final SecretKeeper secrets;
    private final ServerClock clock = new ServerClock();
    private final Map<PointId, WatchedNode> watched = new HashMap<>();
    private volatile @Nullable PlcConnection connection;
    private @Nullable NodeSubscriptions subscriptions;
    private volatile Runnable pollSoon = () -> {};
    private long heardAt;
    private volatile boolean lostValues;

    PlcSession(Device device, List<Point> points, Consumer<List<Reading>> unsolicited, SecretKeeper secrets) {
        this.device = device.definition();
        this.points = points;
        this.unsolicited = unsolicited;
        this.secrets = secrets;
    }

    @Override
    public void poll(Consumer<Reading> readings) throws DeviceException {
        poll(points, readings);
    }

    @Override
    public void poll(List<Point> due, Consumer<Reading> readings) throws DeviceException {
        PlcConnection server = connected();
        List<WatchedNode> nodes = due.stream().map(this::watchedAs).toList();
        List<WatchedNode> polled = nodes.stream()
                .filter(one -> !one.subscribed && one.node != null)
                .toList();
        List<DataValue> values =
                server.read(polled.stream().map(one -> requireNonNull(one.node)).toList(), AttributeId.Value);
        server.checkNamespaces();
        measureClock(server);
        for (int i = 0; i < polled.size(); i++) {
            polled.get(i).takeIfChanged(values.get(i), heardAt).ifPresent(readings);
        }
        for (WatchedNode one : nodes) {
            if (one.node == null) {
                one.takeIfChanged(NO_NAMESPACE, heardAt).ifPresent(readings);
            }
            one.restateAfter(device.heartbeat().toMillis(), heardAt).ifPresent(readings);
        }
    }

    @Override
    public Reading read(Point point) throws DeviceException {
        PlcConnection server = connected();
        WatchedNode one = watchedAs(point);
        DataValue value = one.node == null ? NO_NAMESPACE : server.read(one.node, AttributeId.Value);
        server.checkNamespaces();
        return NodeValues.reading(point, value, System.currentTimeMillis());
    }

    /** The admin has to see the certificate before any node can be browsed. */
    @Override
    public boolean pollsWithoutPoints() {
        return true;
    }

    /** A subscription or the next poll reports what a read has seen, with its own time. */
    @Override
    public boolean reportsReads() {
        return false;
    }

    @Override
    public void write(Point point, Command command) throws DeviceException {
        PlcConnection server = connected();
        NodeId node = watchedAs(point).node;
        DataValue type = node == null ? NO_NAMESPACE : server.read(node, AttributeId.DataType);
        if (node == null || type.statusCode().isBad()) {
            throw new DeviceException(
                    DeviceException.Kind.REFUSED, "the server answered " + Statuses.nameOf(type.statusCode()));
        }
        Class<?> kind = NodeValues.classOf(type, server.read(node, AttributeId.Value));
        if (kind == null) {
            throw DeviceException.unsupported("the node holds no plain number, truth value or text");
        }
        var value = new DataValue(
                new Variant(NodeValues.toWrite(kind, point.definition(), command)), StatusCode.GOOD, null, null);
        server.checkNamespaces();
        if (server.isBroken()) {
            throw new DeviceException(DeviceException.Kind.WITHHELD, "the session has ended");
        }
        command.checkPermit();
        StatusCode status = server.write(node, value);
        if (!status.isGood()) {
            throw new DeviceException(
                    Statuses.leavesInDoubt(status) ? DeviceException.Kind.UNREACHABLE : DeviceException.Kind.REFUSED,
                    "the server answered " + Statuses.nameOf(status));
        }
        pollSoon.run();
    }

    @Override
    public Map<String, Object> testRead(Fields request) throws DeviceException {
        boolean browses = request.has("browse");
        if (!browses) {
            request.require("nodeId", "Name a node to read, or in browse one whose children to list. The top is i=85.");
        }
        ExpandedNodeId name = NodeNames.read(request, browses ? "browse" : "nodeId");
        request.rejectUnread("is not part of an OPC UA test read.");
        request.throwIfInvalid();
        PlcConnection server = connected();
        NodeId node = server.resolve(requireNonNull(name));
        if (node == null) {
            throw new DeviceException(
                    DeviceException.Kind.REFUSED,
                    "it has no such namespace, only "
                            + String.join(", ", server.namespaces().toArray()));
        }
        return browses ? Map.of("items", new AddressSpace(server).children(node)) : describe(server, node);
    }

    @Override
    public Map<String, Object> inspect(Point point) throws DeviceException {
        PlcConnection server = connected();
        NodeId node = watchedAs(point).node;
        return node == null ? Map.of() : Map.of("node", describe(server, node));
    }

    @Override
    public List<Map<String, Object>> discoverPoints() throws DeviceException {
        Set<Object> listed = points.stream()
                .map(point -> point.definition().settings().get("nodeId"))
                .collect(Collectors.toSet());
        return new AddressSpace(connected())
                .variables().stream()
                        .filter(row -> !listed.contains(row.get("nodeId")))
                        .toList();
    }

    @Override
    public void onUrgent(Runnable listener) {
        pollSoon = listener;
    }

    /** Only changes are reported, so everything is read anew. */
    @Override
    public void noteDiscarded() {
        lostValues = true;
        Optional.ofNullable(connection).ifPresent(PlcConnection::markBroken);
    }

    @Override
    public long lastHeardAt() {
        return heardAt;
    }

    @Override
    public @Nullable String warning() {
        lostValues |= subscriptions != null && subscriptions.hasLostValues();
        return lostValues ? "Some changes were lost, because the server dropped them or the poller stood still." : null;
    }

    @Override
    public void close() {
        Optional.ofNullable(connection).ifPresent(PlcConnection::close);
    }

    private WatchedNode watchedAs(Point point) {
        return requireNonNull(watched.get(point.id()));
    }

    private PlcConnection connected() throws DeviceException {
        PlcConnection open = connection;
        if (open != null && !open.isBroken()) {
            return open;
        }
        close();
        lostValues = warning() != null;
        PlcConnection server = PlcConnection.open(ServerSettings.of(device), device.timeout(), secrets);
        connection = server;
        try {
            measureClock(server);
            points.forEach(point -> watched.put(
                    point.id(), new WatchedNode(point, server.resolve(NodeNames.of(point)), clock, heardAt)));
            subscriptions = new NodeSubscriptions(server, unsolicited, () -> pollSoon.run());
            subscriptions.subscribe(points.stream().map(this::watchedAs).toList(), device.pollInterval());
        } catch (DeviceException | RuntimeException e) {
            server.close();
            throw e;
        }
        return server;
    }

    private void measureClock(PlcConnection server) throws DeviceException {
        long askedAt = System.currentTimeMillis();
        DateTime time = server.readTime();
        heardAt = System.currentTimeMillis();
        if (time != null && time.isNotNull()) {
            clock.measure(time.getJavaTime(), askedAt, heardAt);
        }
    }

    private static Map<String, Object> describe(PlcConnection server, NodeId node) throws DeviceException {
        DataValue value = server.read(node, AttributeId.Value);
        var shown = new LinkedHashMap<String, Object>(Map.of("status", Statuses.nameOf(value.statusCode())));
        Optional.ofNullable(NodeValues.plain(value.value().value())).ifPresent(plain -> shown.put("value", plain));
        Optional.ofNullable(NodeValues.classOf(server.read(node, AttributeId.DataType), value))
                .ifPresent(kind -> shown.put("type", NodeValues.nameOf(kind)));
        Optional.ofNullable(value.sourceTime())
                .filter(DateTime::isNotNull)
                .ifPresent(time ->
                        shown.put("sourceTimestamp", time.getJavaInstant().toString()));
        return shown;
    }
}
