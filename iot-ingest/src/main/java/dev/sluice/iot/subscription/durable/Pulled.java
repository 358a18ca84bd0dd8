package dev.sluice.iot.subscription.durable;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reply to a pull. {@code anyPending} says whether a redelivery may fall due with nothing to announce it. */
record Pulled(
        List<Delivery> deliveries,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Gap gap,
        @JsonIgnore boolean anyPending) {

    boolean hasNothing() {
        return deliveries.isEmpty() && gap == null;
    }
}
