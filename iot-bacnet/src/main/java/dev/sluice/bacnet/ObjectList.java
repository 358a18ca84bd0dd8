package dev.sluice.bacnet;

import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.Enumerated;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import com.serotonin.bacnet4j.type.primitive.UnsignedInteger;
import dev.sluice.iot.device.States;
import dev.sluice.iot.driver.DeviceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a device's objects into point-list rows, with their names, units, descriptions and states. */
final class ObjectList {

    private static final int MOST_OBJECTS = 20_000;
    private static final int MOST_STATES = 64;
    private static final Set<ObjectType> WITH_UNITS = Set.of(
            ObjectType.analogInput,
            ObjectType.analogOutput,
            ObjectType.analogValue,
            ObjectType.largeAnalogValue,
            ObjectType.integerValue,
            ObjectType.positiveIntegerValue,
            ObjectType.accumulator,
            ObjectType.pulseConverter);
    private static final Set<ObjectType> WITHOUT_UNITS = Set.of(
            ObjectType.binaryInput,
            ObjectType.binaryOutput,
            ObjectType.binaryValue,
            ObjectType.multiStateInput,
            ObjectType.multiStateOutput,
            ObjectType.multiStateValue,
            ObjectType.characterstringValue,
            ObjectType.loop,
            ObjectType.lightingOutput);

    private ObjectList() {}

    static List<Map<String, Object>> rows(Peer peer, int readSize, Set<Ref> listed) throws DeviceException {
        // A reader of its own, since long names would shrink the requests of every later poll.
        var reader = new PropertyReader(peer, readSize);
        List<ObjectIdentifier> objects = objects(peer, reader).stream()
                .filter(object ->
                        WITH_UNITS.contains(object.getObjectType()) || WITHOUT_UNITS.contains(object.getObjectType()))
                .filter(object ->
                        !object.isUninitialized() && !listed.contains(new Ref(object, PropertyIdentifier.presentValue)))
                .distinct()
                .toList();
        Map<Ref, Answer> answers = reader.read(objects.stream()
                .flatMap(object -> propertiesOf(object).map(property -> new Ref(object, property)))
                .toList());
        var rows = new ArrayList<Map<String, Object>>();
        for (ObjectIdentifier object : objects) {
            var row = new HashMap<>(
                    new ObjectProperty(new Ref(object, PropertyIdentifier.presentValue), false).columns());
            row.put(
                    "name",
                    answers.getOrDefault(name(object), Answer.ABSENT)
                            .text()
                            .orElse(row.get("objectType") + " " + object.getInstanceNumber()));
            answers.getOrDefault(units(object), Answer.ABSENT)
                    .as(Enumerated.class)
                    .ifPresent(code -> row.put("unit", Units.name(code.intValue())));
            text(answers, object, PropertyIdentifier.description).ifPresent(text -> row.put("description", text));
            Optional.ofNullable(states(peer, answers, object)).ifPresent(states -> row.put("states", states));
            rows.add(row);
        }
        return rows;
    }

    private static Stream<PropertyIdentifier> propertiesOf(ObjectIdentifier object) {
        Stream<PropertyIdentifier> own = isBinary(object)
                ? Stream.of(PropertyIdentifier.inactiveText, PropertyIdentifier.activeText)
                : WITH_UNITS.contains(object.getObjectType()) ? Stream.of(PropertyIdentifier.units) : Stream.empty();
        return Stream.concat(Stream.of(PropertyIdentifier.objectName, PropertyIdentifier.description), own);
    }

    private static @Nullable String states(Peer peer, Map<Ref, Answer> answers, ObjectIdentifier object)
            throws DeviceException {
        if (isBinary(object)) {
            return States.counted(
                    0,
                    Stream.of(PropertyIdentifier.inactiveText, PropertyIdentifier.activeText)
                            .map(property -> text(answers, object, property).orElse(""))
                            .toList());
        }
        if (!object.getObjectType()
                .isOneOf(ObjectType.multiStateInput, ObjectType.multiStateOutput, ObjectType.multiStateValue)) {
            return null;
        }
        long count = peer.read(new Ref(object, PropertyIdentifier.stateText, UnsignedInteger.ZERO))
                .as(UnsignedInteger.class)
                .map(UnsignedInteger::longValue)
                .orElse(0L);
        var texts = new ArrayList<String>();
        for (int state = 1; state <= Math.min(count, MOST_STATES); state++) {
            texts.add(peer.read(new Ref(object, PropertyIdentifier.stateText, new UnsignedInteger(state)))
                    .text()
                    .orElse(""));
        }
        return States.counted(1, texts);
    }

    private static boolean isBinary(ObjectIdentifier object) {
        return new ObjectProperty(new Ref(object, PropertyIdentifier.presentValue), false).isBinary();
    }

    private static Optional<String> text(
            Map<Ref, Answer> answers, ObjectIdentifier object, PropertyIdentifier property) {
        return answers.getOrDefault(new Ref(object, property), Answer.ABSENT).text();
    }

    /** Element by element, because a device that cannot segment has no way to send a long list whole. */
    private static List<ObjectIdentifier> objects(Peer peer, PropertyReader reader) throws DeviceException {
        Answer length = peer.read(new Ref(peer.id(), PropertyIdentifier.objectList, UnsignedInteger.ZERO));
        long count = length.as(UnsignedInteger.class)
                .orElseThrow(() -> unlisted(length))
                .longValue();
        if (count > MOST_OBJECTS) {
            throw DeviceException.unsupported("the device has " + count + " objects, and at most " + MOST_OBJECTS
                    + " are read; import an EDE file");
        }
        List<Ref> elements = IntStream.rangeClosed(1, (int) count)
                .mapToObj(i -> new Ref(peer.id(), PropertyIdentifier.objectList, new UnsignedInteger(i)))
                .toList();
        Map<Ref, Answer> answers = reader.read(elements);
        var objects = new ArrayList<ObjectIdentifier>();
        for (Ref element : elements) {
            Answer answer = answers.getOrDefault(element, Answer.ABSENT);
            objects.add(answer.as(ObjectIdentifier.class).orElseThrow(() -> unlisted(answer)));
        }
        return objects;
    }

    private static Refusal unlisted(Answer answer) {
        return new Refusal(Refusal.Cause.OTHER, "its object list cannot be read (" + answer.error() + ")");
    }

    private static Ref name(ObjectIdentifier object) {
        return new Ref(object, PropertyIdentifier.objectName);
    }

    private static Ref units(ObjectIdentifier object) {
        return new Ref(object, PropertyIdentifier.units);
    }
}
