package dev.sluice.app.admission;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.quota.QuotaKind;
import dev.sluice.core.quota.QuotaSettings;
import dev.sluice.core.quota.Quotas;
import dev.sluice.core.quota.TenantQuota;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** The requests whose bodies are large, or of unknown size. */
@Component
class OpenUploads implements TenantQuota {
    private static final long SMALL_BODY = 64 * 1024;

    /** Quick uploads in a burst take turns rather than fail. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Allowance open;

    OpenUploads(Quotas quotas, QuotaSettings defaults) {
        open = new Allowance(
                "quota-exceeded",
                count -> count + " open uploads",
                Long.MAX_VALUE,
                tenant -> quotas.limit(tenant, QuotaKind.OPEN_UPLOADS, defaults.openUploads()));
    }

    static boolean isUpload(HttpServletRequest request) {
        return request.getContentLengthLong() > SMALL_BODY || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
    }

    Allowance.Claim begin(TenantId tenant) throws InterruptedException {
        Allowance.Claim place = open.claim(tenant);
        place.awaitAndTake(1, PATIENCE);
        return place;
    }

    @Override
    public QuotaKind kind() {
        return QuotaKind.OPEN_UPLOADS;
    }

    @Override
    public long limitOf(TenantId tenant) {
        return open.limitOf(tenant);
    }

    @Override
    public long usedBy(TenantId tenant) {
        return open.heldBy(tenant);
    }
}
