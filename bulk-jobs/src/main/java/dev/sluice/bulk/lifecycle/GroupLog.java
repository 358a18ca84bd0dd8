package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.group.TaskGroup;
import org.slf4j.spi.LoggingEventBuilder;

/** The fields by which a group's lines are found in structured logs. */
final class GroupLog {

    private GroupLog() {}

    static LoggingEventBuilder about(TaskGroup group, LoggingEventBuilder line) {
        return line.addKeyValue("tenant", group.tenant())
                .addKeyValue("taskGroupId", group.id().toString());
    }
}
