package dev.sluice.bulk.lifecycle;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.bulk.group.Priority;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A class rather than a record, since a field that is left out is kept, and null clears it. */
final class GroupEdit {
    @JsonProperty
    @Nullable
    Priority priority;

    @Nullable
    String name;

    @Nullable
    Instant startAt;

    boolean nameGiven;
    boolean startAtGiven;

    @JsonProperty
    void setName(@Nullable String given) {
        name = given;
        nameGiven = true;
    }

    @JsonProperty
    void setStartAt(@Nullable Instant given) {
        startAt = given;
        startAtGiven = true;
    }
}
