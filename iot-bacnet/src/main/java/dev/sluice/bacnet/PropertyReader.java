package dev.sluice.bacnet;

import com.serotonin.bacnet4j.service.acknowledgement.ReadPropertyMultipleAck;
import com.serotonin.bacnet4j.service.confirmed.ReadPropertyMultipleRequest;
import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.constructed.PropertyReference;
import com.serotonin.bacnet4j.type.constructed.ReadAccessResult;
import com.serotonin.bacnet4j.type.constructed.ReadAccessSpecification;
import com.serotonin.bacnet4j.type.constructed.SequenceOf;
import com.serotonin.bacnet4j.type.enumerated.ObjectType;
import com.serotonin.bacnet4j.type.enumerated.PropertyIdentifier;
import com.serotonin.bacnet4j.type.primitive.ObjectIdentifier;
import dev.sluice.iot.driver.DeviceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads many properties in as few requests as the device turns out to manage. */
final class PropertyReader {

    /** A value or a set of flags with its tags, and half of an object's header. */
    private static final int REPLY_BYTES_PER_PROPERTY = 15;

    private static final int REPLY_HEADER_BYTES = 16;

    /** Room for about 75 characters. Some devices fall silent on a reply that is too long, rather than abort. */
    private static final int WEIGHT_OF_TEXT = 6;

    private final Peer peer;
    /** Properties that make the device fail a whole request, although the standard says otherwise. */
    private final Set<Ref> loners = new HashSet<>();

    private int size;

    PropertyReader(Peer peer, int most) {
        this.peer = peer;
        this.size = peer.readsMultiple() ? most : 1;
    }

    static int fitting(Peer peer) {
        return (peer.maxApdu() - REPLY_HEADER_BYTES) / REPLY_BYTES_PER_PROPERTY;
    }

    int size() {
        return size;
    }

    Map<Ref, Answer> read(List<Ref> refs) throws DeviceException {
        var answers = new HashMap<Ref, Answer>();
        read(refs, answers);
        return answers;
    }

    /** Fills {@code answers} as replies come, so that it holds what was read before any failure. */
    void read(List<Ref> refs, Map<Ref, Answer> answers) throws DeviceException {
        var together = new ArrayList<Ref>();
        for (Ref ref : new LinkedHashSet<>(refs)) {
            if (loners.contains(ref)) {
                answers.put(ref, peer.read(ref));
            } else {
                together.add(ref);
            }
        }
        inChunks(together, answers);
    }

    private void inChunks(List<Ref> refs, Map<Ref, Answer> answers) throws DeviceException {
        int from = 0;
        while (from < refs.size()) {
            int to = endOfChunk(refs, from);
            fetch(refs.subList(from, to), answers);
            from = to;
        }
    }

    private int endOfChunk(List<Ref> refs, int from) {
        int to = from + 1;
        int room = size - weight(refs.get(from));
        while (to < refs.size() && weight(refs.get(to)) <= room) {
            room -= weight(refs.get(to++));
        }
        boolean partsValueFromFlags =
                to < refs.size() && refs.get(to).property().isOneOf(PropertyIdentifier.statusFlags);
        return partsValueFromFlags && to - from > 1 ? to - 1 : to;
    }

    /** How many properties' worth of the reply it takes. Most that aren't a value or flags need a whole object header. */
    private static int weight(Ref ref) {
        PropertyIdentifier property = ref.property();
        if (property.isOneOf(PropertyIdentifier.presentValue)) {
            return ref.object().getObjectType().isOneOf(ObjectType.characterstringValue) ? WEIGHT_OF_TEXT : 1;
        }
        if (property.isOneOf(
                PropertyIdentifier.objectName,
                PropertyIdentifier.description,
                PropertyIdentifier.inactiveText,
                PropertyIdentifier.activeText)) {
            return WEIGHT_OF_TEXT;
        }
        return property.isOneOf(PropertyIdentifier.statusFlags, PropertyIdentifier.objectList) ? 1 : 2;
    }

    private void fetch(List<Ref> chunk, Map<Ref, Answer> answers) throws DeviceException {
        if (chunk.size() == 1) {
            answers.put(chunk.get(0), peer.read(chunk.get(0)));
            return;
        }
        try {
            readMultiple(chunk, answers);
        } catch (Refusal refusal) {
            if (refusal.why() == Refusal.Cause.OTHER) {
                isolate(chunk, answers);
            } else {
                size = refusal.why() == Refusal.Cause.TOO_BIG
                        ? chunk.stream().mapToInt(PropertyReader::weight).sum() / 2
                        : 1;
                inChunks(chunk, answers);
            }
        }
    }

    private void isolate(List<Ref> chunk, Map<Ref, Answer> answers) throws DeviceException {
        for (List<Ref> half :
                List.of(chunk.subList(0, chunk.size() / 2), chunk.subList(chunk.size() / 2, chunk.size()))) {
            fetch(half, answers);
            if (half.size() == 1) {
                loners.add(half.get(0));
            }
        }
    }

    private void readMultiple(List<Ref> chunk, Map<Ref, Answer> answers) throws DeviceException {
        Map<ObjectIdentifier, List<Ref>> byObject =
                chunk.stream().collect(Collectors.groupingBy(Ref::object, LinkedHashMap::new, Collectors.toList()));
        var specifications = new SequenceOf<ReadAccessSpecification>();
        byObject.forEach((object, refs) -> specifications.add(new ReadAccessSpecification(
                object,
                new SequenceOf<>(refs.stream()
                        .map(ref -> new PropertyReference(ref.property(), ref.index()))
                        .toList()))));
        if (!(peer.ask(new ReadPropertyMultipleRequest(specifications)) instanceof ReadPropertyMultipleAck ack)) {
            throw DeviceException.unreachable("the reply belongs to another request");
        }
        // Results come in the order asked. Each is checked all the same, and any that is missing is read alone.
        Iterator<Ref> asked = byObject.values().stream().flatMap(List::stream).iterator();
        for (ReadAccessResult object : ack.getListOfReadAccessResults()) {
            for (ReadAccessResult.Result result : object.getListOfResults()) {
                Ref ref = asked.hasNext() ? asked.next() : null;
                if (ref != null
                        && ref.isAnsweredBy(
                                object.getObjectIdentifier(),
                                result.getPropertyIdentifier(),
                                result.getPropertyArrayIndex())) {
                    answers.put(ref, Answer.of(result.getReadResult().<Encodable>getDatum()));
                }
            }
        }
        for (Ref ref : chunk) {
            if (!answers.containsKey(ref)) {
                answers.put(ref, peer.read(ref));
            }
        }
    }
}
