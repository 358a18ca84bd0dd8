package dev.sluice.system.bulk;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.HttpTarget.Call;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A target for items {record, step} that refuses some at first, and notes each step that comes out of turn. */
final class OrderedTarget implements HttpTarget.Behaviour {
    static final int STEPS = 3;

    final List<String> outOfTurn = new CopyOnWriteArrayList<>();
    private final Map<Integer, Integer> applied = new HashMap<>();
    private final Set<String> refused = new HashSet<>();

    /** A record's steps stand next to each other, where they are most likely to overtake. */
    static List<Map<String, Integer>> items(int records) {
        return IntStream.range(0, records * STEPS)
                .mapToObj(n -> Map.of("record", n / STEPS, "step", n % STEPS))
                .toList();
    }

    @Override
    public synchronized Answer answer(Call call) {
        List<JsonNode> items = call.json().findValues("item");
        if (items.get(0).get("record").asInt() % 25 == 0 && refused.add(call.id())) {
            return Answer.of(500);
        }
        for (JsonNode item : items) {
            int step = item.get("step").asInt();
            int before = requireNonNullElse(applied.put(item.get("record").asInt(), step), -1);
            // After a crash the latest step may come again.
            if (step != before + 1 && step != before) {
                outOfTurn.add(item + " after step " + before);
            }
        }
        return Answer.of(200);
    }
}
