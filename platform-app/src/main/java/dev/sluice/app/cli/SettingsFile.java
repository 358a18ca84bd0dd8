package dev.sluice.app.cli;

import dev.sluice.core.problem.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The settings that a file asks for, checked for its shape alone. */
final class SettingsFile {
    /** {@code points} is null where the file leaves the list as it is. */
    record Entry(
            Address address,
            JsonPointer place,
            ObjectNode settings,
            @Nullable ArrayNode points) {}

    /** What {@code --prune} may delete from: a section that the file has. */
    record Section(@Nullable Address parent, Kind kind) {}

    /** Set in a file whose sections leave out settings that are meant to stay. */
    static final String PARTIAL = "partial";

    final SettingsYaml yaml;
    final boolean partial;
    final List<Entry> entries = new ArrayList<>();
    final List<Section> sections = new ArrayList<>();

    SettingsFile(SettingsYaml yaml, List<Kind> kinds) {
        this.yaml = yaml;
        ObjectNode root = fieldsAt(JsonPointer.empty());
        JsonNode mark = root.remove(PARTIAL);
        if (mark != null && !mark.isBoolean()) {
            throw yaml.fault(JsonPointer.empty().appendProperty(PARTIAL), "partial must be true or false.");
        }
        this.partial = mark != null && mark.asBoolean();
        if (root.isEmpty()) {
            throw yaml.fault(JsonPointer.empty(), "the file holds no settings.");
        }
        List<String> known = kinds.stream().map(kind -> kind.section).toList();
        for (String name : root.propertyNames()) {
            if (!known.contains(name)) {
                String advice = kinds.contains(Kind.TENANT) ? " For one tenant's file, add --tenant." : "";
                throw yaml.fault(
                        JsonPointer.empty().appendProperty(name),
                        name + " is not one of " + String.join(", ", known) + "." + advice);
            }
        }
        read(null, JsonPointer.empty(), kinds);
        entries.sort(Comparator.comparing(entry -> entry.address().kind()));
    }

    private void read(@Nullable Address parent, JsonPointer holder, List<Kind> kinds) {
        for (Kind kind : kinds) {
            JsonPointer place = holder.appendProperty(kind.section);
            if (!yaml.root.at(place).isMissingNode()) {
                sections.add(new Section(parent, kind));
                fieldsAt(place)
                        .propertyNames()
                        .forEach(name -> read(new Address(parent, kind, name), place.appendProperty(name)));
            }
        }
    }

    private void read(Address address, JsonPointer place) {
        Names.fault(address.name()).ifPresent(fault -> {
            throw yaml.fault(place, fault);
        });
        Kind kind = address.kind();
        ObjectNode settings = fieldsAt(place)
                .deepCopy()
                .remove(kind.children().stream().map(child -> child.section).toList());
        JsonNode points = kind.hasPointList() ? settings.remove("points") : null;
        if (points != null && (!points.isArray() || settings.has("template"))) {
            throw yaml.fault(
                    place.appendProperty("points"),
                    "points must be a list, and a device with a template has none of its own.");
        }
        if (settings.path("deliveryReliability").asString("").equals("realtime")
                && !yaml.root.at(place).path(Kind.GROUP.section).isEmpty()) {
            throw yaml.fault(place.appendProperty(Kind.GROUP.section), "a realtime subscription has no groups.");
        }
        entries.add(new Entry(address, place, settings, (ArrayNode) points));
        read(address, place, kind.children());
    }

    /** A key with nothing under it is empty. */
    private ObjectNode fieldsAt(JsonPointer place) {
        JsonNode value = yaml.root.at(place);
        if (!value.isObject() && !value.isNull()) {
            throw yaml.fault(place, "this must be names with their values, as in name: value.");
        }
        return value instanceof ObjectNode fields ? fields : Client.JSON.createObjectNode();
    }
}
