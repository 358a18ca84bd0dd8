package dev.sluice.iot.device.inventory;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device as a reader may see it. A tenant that it is only shared with sees none of its settings. */
public record DeviceView(
        String tenant,
        String name,
        String protocol,
        boolean enabled,
        DeviceStatus status,
        boolean noPoller,
        @Nullable String lastError,
        List<String> warnings,
        @Nullable Instant lastSeenAt,
        long pointCount,
        @JsonAnyGetter @Schema(hidden = true) Map<String, Object> settings) {

    /** What a reply adds to a body, so that a reply can be edited and sent back. */
    static final Set<String> REPORTED =
            Set.of("tenant", "name", "status", "noPoller", "lastError", "warnings", "lastSeenAt", "pointCount");
}
