package dev.sluice.bulk.item;

import java.util.List;
import java.util.Map;

final class GroupKeys {

    private GroupKeys() {}

    /** The key of each row, for a statement that takes the rows of several groups as arrays. */
    static long[] ofEach(Map<Long, ? extends List<?>> byGroup) {
        return byGroup.entrySet().stream()
                .flatMapToLong(group -> group.getValue().stream().mapToLong(row -> group.getKey()))
                .toArray();
    }
}
