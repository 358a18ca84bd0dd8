package dev.sluice.iot.device.pointlist;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** Finds the sensors in Home Assistant's Modbus YAML: a whole configuration, its hubs, or an included list. */
final class HomeAssistant {

    private static final List<String> OTHER_PLATFORMS = List.of("switches", "climates", "covers", "lights", "fans");

    private record Entity(long line, String hub, boolean binary, Map<String, String> keys) {
        String unit() {
            return keys.getOrDefault("slave", keys.getOrDefault("device_address", "1"));
        }
    }

    private final YamlTree tree = new YamlTree();
    private final ObjectRows rows = new ObjectRows();
    private final List<Entity> entities = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();

    private HomeAssistant() {}

    static Sheet read(String text) {
        return new HomeAssistant().sheet(YamlTree.parse(text));
    }

    private Sheet sheet(Node root) {
        for (Node item : YamlTree.items(tree.fields(root).getOrDefault("modbus", root))) {
            if (tree.fields(item).containsKey("address")) {
                addEntity(item, "", false);
            } else {
                addHub(item);
            }
        }
        if (entities.isEmpty()) {
            throw Problem.invalid(1, null, "there are no Modbus sensors or binary_sensors in this YAML.");
        }
        Map<String, Set<String>> unitsByHub = entities.stream()
                .collect(Collectors.groupingBy(Entity::hub, Collectors.mapping(Entity::unit, Collectors.toSet())));
        for (Entity entity : entities) {
            var keys = new LinkedHashMap<>(entity.keys());
            keys.keySet().removeAll(Set.of("slave", "device_address"));
            deviceOf(entity, unitsByHub).ifPresent(device -> keys.put("device", device));
            new HomeAssistantSensor(entity.line(), keys, rows, notes::add).addRows(entity.binary());
        }
        return rows.sheet(List.copyOf(notes));
    }

    /** Two hubs may each have a unit 1, so then the hub's name is the device's. */
    private static Optional<String> deviceOf(Entity entity, Map<String, Set<String>> unitsByHub) {
        boolean manyUnits = unitsByHub.getOrDefault(entity.hub(), Set.of()).size() > 1;
        if (unitsByHub.size() > 1) {
            return Optional.of(manyUnits ? entity.hub() + " " + entity.unit() : entity.hub());
        }
        boolean stated = entity.keys().containsKey("slave") || entity.keys().containsKey("device_address");
        return manyUnits || stated ? Optional.of(entity.unit()) : Optional.empty();
    }

    private void addHub(Node hub) {
        Map<String, Node> fields = tree.fields(hub);
        String name =
                fields.containsKey("name") ? YamlTree.text(fields.get("name")) : "hub on line " + YamlTree.line(hub);
        fields.forEach((key, value) -> {
            if (key.equals("sensors") || key.equals("binary_sensors")) {
                YamlTree.items(value).forEach(entity -> addEntity(entity, name, key.equals("binary_sensors")));
            } else if (OTHER_PLATFORMS.contains(key)) {
                notes.add("The " + key + " are left out. Only sensors and binary_sensors become points.");
            }
        });
    }

    private void addEntity(Node node, String hub, boolean binary) {
        if (node.getTag().startsWith("!include")) {
            throw Problem.invalid(
                    YamlTree.line(node),
                    null,
                    "this includes another file. Paste its entries here, or send that file.");
        }
        if (node instanceof MappingNode) {
            var keys = new LinkedHashMap<String, String>();
            tree.fields(node).forEach((key, value) -> keys.put(key, YamlTree.text(value)));
            keys.values().removeIf(String::isEmpty);
            RequestMemory.hold(100L * keys.size());
            entities.add(new Entity(YamlTree.line(node), hub, binary, keys));
            Sheet.checkSize(entities.size(), 0);
        } else if (!YamlTree.text(node).isEmpty()) {
            rows.fault(YamlTree.line(node), "sensors", "each entry needs keys such as name and address.");
        }
    }
}
