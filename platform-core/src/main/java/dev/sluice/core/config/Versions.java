package dev.sluice.core.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/** How often each topic had changed at one moment. */
record Versions(Map<String, Long> byTopic) {
    static Versions read(JdbcClient jdbc) {
        Map<String, Long> byTopic = new HashMap<>();
        jdbc.sql("SELECT topic, version FROM config_versions").query(row -> {
            byTopic.put(row.getString(1), row.getLong(2));
        });
        return new Versions(byTopic);
    }

    long of(String topic) {
        return byTopic.getOrDefault(topic, 0L);
    }

    /** Leaps whenever the database may have gone back in time, by more than any topic's version can have. */
    long life() {
        return of("life");
    }

    /** It never goes back. */
    long sum(Set<String> topics) {
        return life() + topics.stream().mapToLong(this::of).sum();
    }
}
