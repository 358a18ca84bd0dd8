package dev.sluice.bulk.group;

import dev.sluice.core.wire.Hours;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The hours in which a group's calls may start. Once the group has expired its items fail at any hour, with no call. */
public record Window(Hours hours, @Nullable Instant expiresAt) {

    /** Null for a row of {@code task_groups} that has none. */
    public static @Nullable Window of(ResultSet row) throws SQLException {
        String text = row.getString("window_hours");
        if (text == null) {
            return null;
        }
        OffsetDateTime expiry = row.getObject("expires_at", OffsetDateTime.class);
        return new Window(
                new Hours("window", text, ZoneId.of(row.getString("time_zone"))),
                expiry == null ? null : expiry.toInstant());
    }

    public boolean isOpenAt(Instant now) {
        return hours.contains(now) || (expiresAt != null && now.isAfter(expiresAt));
    }

    public Instant opensAfter(Instant now) {
        Instant opening = hours.firstFrom(now);
        return expiresAt != null && expiresAt.isBefore(opening) ? expiresAt : opening;
    }
}
