package dev.sluice.bulk.submit;

import dev.sluice.bulk.group.PendingQuota;
import dev.sluice.core.access.TenantId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An upload's row, which is made only when it is needed. */
final class UploadRow {

    private static final Logger log = LoggerFactory.getLogger(UploadRow.class);

    private final Uploads uploads;
    private final PendingQuota quota;
    private final TenantId tenant;
    private final @Nullable String idempotencyKey;
    private @Nullable Long key;
    private long room;

    UploadRow(Uploads uploads, PendingQuota quota, TenantId tenant, @Nullable String idempotencyKey) {
        this.uploads = uploads;
        this.quota = quota;
        this.tenant = tenant;
        this.idempotencyKey = idempotencyKey;
    }

    /** Null until it has begun. */
    @Nullable
    Long key() {
        return key;
    }

    long begin() {
        if (key == null) {
            room = quota.room(tenant);
            key = uploads.begin(tenant, idempotencyKey);
        }
        return key;
    }

    void append(ItemBatch batch) {
        long begun = begin();
        if (batch.chunks().stream().anyMatch(chunk -> chunk.endIndex() > room)) {
            throw quota.exceeded(tenant);
        }
        uploads.append(begun, batch);
    }

    void discard() {
        try {
            Optional.ofNullable(key).ifPresent(uploads::discard);
        } catch (RuntimeException e) {
            log.warn("A refused upload will be deleted later: {}", e.getMessage());
        }
    }
}
