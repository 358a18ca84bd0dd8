package dev.sluice.bulk.schedule;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.group.Priority;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;

/**
 * A schedule as a tenant writes and reads it. A list leaves out the {@code items}, and a request's fields from {@code name} on are
 * ignored, so that a reply can be sent back.
 *
 * @param expireAfter how long after its time a run may still start calls
 */
record ScheduleBody(
        @Nullable String action,
        @Nullable String cron,
        @Nullable String timeZone,

        @JsonInclude(JsonInclude.Include.NON_NULL)
        @JsonDeserialize(contentUsing = ExactJson.Deserializer.class)
        @ArraySchema(schema = @Schema(type = "object"))
        @Nullable
        List<JsonNode> items,

        @Nullable Priority priority,
        @Nullable Boolean enabled,
        @Nullable Duration expireAfter,
        @Nullable String name,
        @Nullable String tenant,
        @Nullable Integer itemCount,
        @Nullable Instant nextAt,
        @Nullable List<Instant> nextTimes,
        @Nullable String stoppedBecause,
        @Nullable List<ScheduleRun> runs,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean dryRun,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String source,

        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        @JsonDeserialize(using = ExactJson.Deserializer.class)
        @Schema(type = "object")
        JsonNode params) {

    private static final int TIMES_SHOWN = 5;

    /** {@code content} is its items or its source's parameters. */
    static ScheduleBody of(Schedule schedule, @Nullable JsonNode content, List<ScheduleRun> runs, boolean dryRun) {
        Instant next = schedule.nextAt();
        return new ScheduleBody(
                schedule.action(),
                schedule.cron(),
                schedule.timeZone(),
                content == null || !content.isArray()
                        ? null
                        : content.valueStream().toList(),
                schedule.priority(),
                next != null,
                schedule.expireAfter(),
                schedule.name(),
                schedule.tenant().name(),
                schedule.itemCount(),
                next,
                next == null ? List.of() : schedule.times().from(next, TIMES_SHOWN),
                schedule.stoppedBecause(),
                runs,
                dryRun ? true : null,
                schedule.source(),
                schedule.source() == null ? null : content);
    }
}
