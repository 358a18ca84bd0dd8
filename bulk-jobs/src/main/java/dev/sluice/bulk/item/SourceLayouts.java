package dev.sluice.bulk.item;

import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the layout of each group that was uploaded as a table. */
@Component
public class SourceLayouts {
    private final JdbcClient jdbc;
    private final JsonMapper json;

    SourceLayouts(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    public void insert(long groupKey, SourceLayout layout) {
        jdbc.sql("INSERT INTO task_sources VALUES (?, ?)")
                .params(groupKey, json.writeValueAsString(layout))
                .update();
    }

    public Optional<SourceLayout> find(long groupKey) {
        return jdbc.sql("SELECT layout FROM task_sources WHERE group_key = ?")
                .param(groupKey)
                .query((row, n) -> json.readValue(row.getString(1), SourceLayout.class))
                .optional();
    }
}
