package dev.sluice.core.config;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Which rows a cache has yet to load. */
public final class Changes {
    private final JdbcClient jdbc;
    private final @Nullable Versions seen;
    private final Versions present;

    Changes(JdbcClient jdbc, @Nullable Versions seen, Versions present) {
        this.jdbc = jdbc;
        this.seen = seen;
        this.present = present;
    }

    /** The ids of the rows that were made, changed or deleted. Empty if any may have been. */
    public Optional<Set<Long>> of(String topic) {
        if (seen == null || seen.life() != present.life()) {
            return Optional.empty();
        }
        List<Long[]> logged = jdbc.sql("SELECT ids FROM config_changes WHERE topic = ? AND version > ?")
                .params(topic, seen.of(topic))
                .query((row, n) -> (Long[]) row.getArray(1).getArray())
                .list();
        return logged.size() == present.of(topic) - seen.of(topic)
                ? Optional.of(logged.stream().flatMap(Stream::of).collect(Collectors.toSet()))
                : Optional.empty();
    }

    /** Ids as a parameter for {@code = ANY (?)}. */
    public static long[] array(Collection<Long> ids) {
        return ids.stream().mapToLong(Long::longValue).toArray();
    }
}
