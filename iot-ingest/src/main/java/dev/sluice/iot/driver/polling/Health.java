package dev.sluice.iot.driver.polling;

import org.jspecify.annotations.Nullable;

/** How a device's last poll went. {@code lastSeenAt} is in milliseconds since the epoch, and 0 for never. */
record Health(
        @Nullable String error, long lastSeenAt, @Nullable String warning) {}
