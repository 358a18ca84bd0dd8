package dev.sluice.app.cli;

import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.expression.Expression;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Narrows a tenant's export to one label's devices, and what concerns only them. */
final class LabelledSettings {

    private final String name;
    private final String value;
    private final Set<String> devices = new HashSet<>();
    private final Set<String> others = new HashSet<>();
    private final Set<String> templates = new HashSet<>();

    LabelledSettings(String label, Client client) {
        String[] parts = label.split(":", 2);
        if (parts.length < 2) {
            throw new Failure("--label must be like building:b01.");
        }
        this.name = parts[0];
        this.value = parts[1];
        for (JsonNode device : client.all("/devices")) {
            if (hasLabel(device)) {
                devices.add(device.path("name").asString());
                templates.add(device.path("template").asString(""));
            } else {
                others.add(device.path("name").asString());
            }
        }
        if (devices.isEmpty()) {
            throw new Failure("No device has the label " + label + ".");
        }
    }

    void narrow(ObjectNode sections) {
        for (Kind kind : Kind.OF_A_TENANT) {
            if (sections.get(kind.section) instanceof ObjectNode section) {
                section.properties().removeIf(entry -> !belongs(kind, entry.getKey(), entry.getValue()));
                if (section.isEmpty()) {
                    sections.remove(kind.section);
                }
            }
        }
        sections.put(SettingsFile.PARTIAL, true);
    }

    private boolean belongs(Kind kind, String entry, JsonNode settings) {
        return switch (kind) {
            case DEVICE -> devices.contains(entry);
            case TEMPLATE -> templates.contains(entry);
            case SCHEDULE -> namesOnlyOwn(settings.path("items").valueStream().toList());
            default -> hasLabel(settings.path("query")) || namesOnlyOwn(patternsIn(settings));
        };
    }

    /** A tile of all alarms ties its board to no building. */
    private static List<JsonNode> patternsIn(JsonNode settings) {
        Stream<JsonNode> selected = settings.findParents("points").stream()
                .filter(holder -> !holder.path("type").asString("").equals("alarms"))
                .flatMap(holder -> holder.path("points").valueStream());
        Stream<JsonNode> read = settings.at("/query/formulas")
                .valueStream()
                .flatMap(formula -> new Expression(formula.asString()).references().stream())
                .map(reference -> Client.JSON.createObjectNode().put("device", reference.device()));
        return Stream.concat(selected, read).toList();
    }

    private boolean matchesOnlyOwn(String pattern) {
        var glob = new Glob(pattern);
        return !pattern.equals("*")
                && devices.stream().anyMatch(glob::matches)
                && others.stream().noneMatch(glob::matches);
    }

    private boolean namesOnlyOwn(List<JsonNode> patterns) {
        return !patterns.isEmpty()
                && patterns.stream()
                        .allMatch(pattern -> hasLabel(pattern)
                                || matchesOnlyOwn(pattern.path("device").asString("")));
    }

    private boolean hasLabel(JsonNode holder) {
        return holder.path("labels").path(name).asString("").equals(value);
    }
}
