package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseDirection;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseResultMask;
import org.eclipse.milo.opcua.stack.core.types.enumerated.NodeClass;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowsePath;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowsePathResult;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowsePathTarget;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseResult;
import org.eclipse.milo.opcua.stack.core.types.structured.EUInformation;
import org.eclipse.milo.opcua.stack.core.types.structured.ReferenceDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.RelativePath;
import org.eclipse.milo.opcua.stack.core.types.structured.RelativePathElement;

/** Browses a server, and describes its variables as the rows of a point list. */
final class AddressSpace {

    private static final int MOST_NODES = 20_000;
    private static final QualifiedName UNITS = new QualifiedName(0, "EngineeringUnits");

    private record Found(String name, NodeId node, boolean isVariable) {}

    private final PlcConnection server;

    AddressSpace(PlcConnection server) {
        this.server = server;
    }

    /** Only one that a point can hold has a {@code type}. */
    List<Map<String, Object>> children(NodeId parent) throws DeviceException {
        return rows(below(parent, ""));
    }

    /** Those of the server's own namespaces, named by their path. */
    List<Map<String, Object>> variables() throws DeviceException {
        var seen = new HashSet<NodeId>();
        var found = new ArrayList<Found>();
        var next = new ArrayDeque<>(List.of(new Found("", NodeIds.ObjectsFolder, false)));
        while (!next.isEmpty()) {
            Found parent = next.remove();
            for (Found child : below(parent.node(), parent.name().isEmpty() ? "" : parent.name() + ".")) {
                if (child.node().getNamespaceIndex().intValue() != 0 && seen.add(child.node())) {
                    next.add(child);
                    found.add(child);
                }
            }
            requireFew(seen.size());
        }
        return rows(found).stream().filter(row -> row.containsKey("type")).toList();
    }

    private List<Found> below(NodeId parent, String prefix) throws DeviceException {
        BrowseResult result = server.await(server.client()
                .browseAsync(new BrowseDescription(
                        parent,
                        BrowseDirection.Forward,
                        NodeIds.HierarchicalReferences,
                        true,
                        uint(NodeClass.Object.getValue() | NodeClass.Variable.getValue()),
                        uint(BrowseResultMask.All.getValue()))));
        var found = new ArrayList<Found>();
        while (true) {
            if (result.getStatusCode().isBad()) {
                throw new DeviceException(DeviceException.Kind.REFUSED, Statuses.nameOf(result.getStatusCode()));
            }
            for (ReferenceDescription child : requireNonNullElse(result.getReferences(), new ReferenceDescription[0])) {
                NodeId node = server.resolve(child.getNodeId());
                if (node != null && !NodeIds.HasProperty.equals(child.getReferenceTypeId())) {
                    found.add(new Found(
                            prefix
                                    + Readings.tidy(
                                            String.valueOf(child.getBrowseName().name())),
                            node,
                            child.getNodeClass() == NodeClass.Variable));
                }
            }
            requireFew(found.size());
            ByteString more = result.getContinuationPoint();
            if (more == null || more.isNullOrEmpty()) {
                return found;
            }
            result = requireNonNull(server.await(server.client().browseNextAsync(false, List.of(more)))
                    .getResults())[0];
        }
    }

    private List<Map<String, Object>> rows(List<Found> found) throws DeviceException {
        List<NodeId> variables =
                found.stream().filter(Found::isVariable).map(Found::node).toList();
        Iterator<DataValue> types = server.read(variables, AttributeId.DataType).iterator();
        Iterator<DataValue> values = server.read(variables, AttributeId.Value).iterator();
        Map<NodeId, String> units = unitsOf(variables);
        var rows = new ArrayList<Map<String, Object>>();
        for (Found one : found) {
            var row = new LinkedHashMap<String, Object>(Map.of("name", one.name()));
            row.put(
                    "nodeId",
                    (one.node().getNamespaceIndex().intValue() == 0
                                    ? one.node().expanded()
                                    : one.node().expanded(server.namespaces()))
                            .toParseableString());
            Optional.ofNullable(one.isVariable() ? NodeValues.classOf(types.next(), values.next()) : null)
                    .ifPresent(kind -> row.put("type", NodeValues.nameOf(kind)));
            Optional.ofNullable(units.get(one.node())).ifPresent(unit -> row.put("unit", unit));
            rows.add(row);
        }
        return rows;
    }

    private Map<NodeId, String> unitsOf(List<NodeId> variables) throws DeviceException {
        var path = new RelativePath(
                new RelativePathElement[] {new RelativePathElement(NodeIds.HasProperty, false, true, UNITS)});
        var properties = new LinkedHashMap<NodeId, NodeId>();
        for (List<NodeId> part : PlcConnection.parts(
                variables,
                server.limit(
                        NodeIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerTranslateBrowsePathsToNodeIds,
                        200))) {
            BrowsePathResult[] results = requireNonNull(server.await(server.client()
                            .translateBrowsePathsAsync(part.stream()
                                    .map(node -> new BrowsePath(node, path))
                                    .toList()))
                    .getResults());
            for (int i = 0; i < results.length; i++) {
                BrowsePathTarget[] targets = results[i].getTargets();
                NodeId property =
                        targets == null || targets.length == 0 ? null : server.resolve(targets[0].getTargetId());
                if (property != null) {
                    properties.put(part.get(i), property);
                }
            }
        }
        Iterator<DataValue> read =
                server.read(List.copyOf(properties.values()), AttributeId.Value).iterator();
        var units = new HashMap<NodeId, String>();
        for (NodeId variable : properties.keySet()) {
            if (read.next().value().value() instanceof ExtensionObject packed
                    && packed.decode(server.client().getStaticEncodingContext()) instanceof EUInformation unit
                    && unit.getDisplayName().text() != null) {
                units.put(
                        variable,
                        Readings.tidy(requireNonNull(unit.getDisplayName().text())));
            }
        }
        return units;
    }

    private static void requireFew(int nodes) throws DeviceException {
        if (nodes > MOST_NODES) {
            throw DeviceException.unsupported(
                    "there are more than " + MOST_NODES + " nodes here; browse a smaller part, or upload a point list");
        }
    }
}
