package dev.sluice.iot.subscription.durable;

import dev.sluice.iot.pipeline.ingest.Lua;
import java.util.List;
import java.util.Set;

/** A reply of save.lua. */
record SavedPage(Lua.Row reply) {

    /** One group's new dead letters, replays or removals. */
    record Letters(String group, String kind, List<StreamEntry> entries) {}

    /** Whether Redis has lost data. It then has only {@link #foundToken}. */
    boolean isLost() {
        return reply.text(0).equals("lost");
    }

    boolean isLast() {
        return reply.text(0).equals("done");
    }

    String foundToken() {
        return reply.text(1);
    }

    String head() {
        return reply.text(1);
    }

    List<StreamEntry> firstEntries() {
        return entriesOf(reply.rows(2));
    }

    String lastId() {
        return reply.text(3);
    }

    String keyOfEntries() {
        return reply.text(4);
    }

    List<Letters> letters() {
        return reply.rows(5).stream()
                .map(some -> new Letters(some.text(0), some.text(1), entriesOf(some.rows(2))))
                .toList();
    }

    // Only the last page has the rest.

    String groups() {
        return reply.text(6);
    }

    long streamStart() {
        return reply.number(7);
    }

    long removableBefore() {
        return reply.number(8);
    }

    Set<String> missingSources() {
        return Set.copyOf(reply.texts(9));
    }

    private static List<StreamEntry> entriesOf(List<Lua.Row> rows) {
        return rows.stream().map(StreamEntry::of).toList();
    }
}
