package dev.sluice.opcua;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Fields;
import org.eclipse.milo.opcua.stack.core.UaRuntimeException;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** Nodes are named by their namespace's URI, since a download to the PLC may renumber its namespaces. */
final class NodeNames {

    private NodeNames() {}

    static @Nullable ExpandedNodeId read(Fields given, String field) {
        if (given.text(field, "").matches("ns=[1-9].*")) {
            given.reject(
                    field,
                    "names its namespace by a number, which the PLC may change. Write nsu= and the namespace's URI, as browsing the device shows it.");
            return null;
        }
        return given.read(field, NodeNames::parse, "a node such as nsu=urn:plant;s=Line1.Speed");
    }

    static ExpandedNodeId of(Point point) {
        return ExpandedNodeId.parse(String.valueOf(point.definition().settings().get("nodeId")));
    }

    private static @Nullable ExpandedNodeId parse(String text) {
        try {
            return text.matches("(nsu=[^;\\p{Cc}]{1,500};|ns=0;)?[isgb]=\\P{Cc}{1,1000}")
                    ? ExpandedNodeId.parse(text)
                    : null;
        } catch (UaRuntimeException | IllegalArgumentException e) {
            return null;
        }
    }
}
