package dev.sluice.bacnet;

import static java.util.Objects.requireNonNull;

import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.Enumerated;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Fields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The property that a point stands for.
 *
 * @param cov whether to subscribe to its changes rather than read it at every poll
 */
record ObjectProperty(Ref value, boolean cov) {

    static final List<String> COLUMNS =
            List.of("objectType", "instance", "property", "arrayIndex", "cov", "writePriority", "stateTextReference");

    private static final Map<String, Integer> TYPES = byKey(ObjectType.getNameMap());
    private static final Map<String, Integer> PROPERTIES = byKey(PropertyIdentifier.getNameMap());
    private static final Map<String, Integer> SHORT_TYPES =
            Map.of("ai", 0, "ao", 1, "av", 2, "bi", 3, "bo", 4, "bv", 5, "msi", 13, "mso", 14, "msv", 19);

    static ObjectProperty of(Point point) {
        return requireNonNull(read(Fields.of(point.definition().settings())));
    }

    /** Null if the row has a fault. */
    static @Nullable ObjectProperty read(Fields row) {
        row.require("objectType", "Add an objectType column, or name yours with map=objectType:YourColumn.");
        row.require("instance", "Add an instance column, or name yours with map=instance:YourColumn.");
        Integer type = row.read(
                "objectType",
                text -> SHORT_TYPES.getOrDefault(Fields.key(text), number(text, TYPES, 1023)),
                "an object type, such as analog-input, or its number");
        Integer instance = row.integer("instance", 0, BacnetSettings.LAST_INSTANCE);
        Integer property = row.read(
                "property",
                text -> number(text, PROPERTIES, 4_194_303),
                "a property, such as present-value, or its number");
        Integer index = row.integer("arrayIndex", 0, Integer.MAX_VALUE);
        boolean cov = row.flag("cov", false);
        if (type == null || instance == null || !row.isValid("property")) {
            return null;
        }
        var target = new ObjectProperty(
                new Ref(
                        new ObjectIdentifier(type, instance),
                        property == null ? PropertyIdentifier.presentValue : PropertyIdentifier.forId(property),
                        index == null ? null : new UnsignedInteger(index)),
                cov);
        if (cov && !target.isPresentValue()) {
            row.reject("cov", "applies only to present-value.");
        }
        return target;
    }

    boolean isPresentValue() {
        return value.index() == null && value.property().intValue() == PropertyIdentifier.presentValue.intValue();
    }

    boolean isBinary() {
        return isPresentValue()
                && value.object()
                        .getObjectType()
                        .isOneOf(ObjectType.binaryInput, ObjectType.binaryOutput, ObjectType.binaryValue);
    }

    Ref flags() {
        return new Ref(value.object(), PropertyIdentifier.statusFlags);
    }

    /** Status flags speak only of the present value. */
    List<Ref> refs() {
        return isPresentValue() ? List.of(value, flags()) : List.of(value);
    }

    Map<String, Object> columns() {
        var columns = new HashMap<String, Object>(Map.of(
                "objectType",
                value.object().getObjectType().toString(),
                "instance",
                value.object().getInstanceNumber(),
                "property",
                value.property().toString(),
                "cov",
                cov));
        Optional.ofNullable(value.index()).ifPresent(index -> columns.put("arrayIndex", index.intValue()));
        return columns;
    }

    private static @Nullable Integer number(String text, Map<String, Integer> names, int max) {
        return names.containsKey(Fields.key(text))
                ? names.get(Fields.key(text))
                : Fields.of(Map.of("number", text)).integer("number", 0, max);
    }

    private static Map<String, Integer> byKey(Map<String, Enumerated> names) {
        return names.entrySet().stream()
                .collect(Collectors.toMap(
                        entry -> Fields.key(entry.getKey()),
                        entry -> entry.getValue().intValue(),
                        (one, other) -> one));
    }
}
