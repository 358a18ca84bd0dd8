package dev.sluice.core.quota;

import jakarta.validation.constraints.Min;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * The quotas of a tenant for which an admin has set none.
 *
 * @param points null to follow the heap
 * @param redisBytes null to follow Redis's maxmemory
 */
@Validated
@ConfigurationProperties("sluice.quotas")
public record QuotaSettings(
        @Nullable @Min(0) Long points,
        @Nullable DataSize redisBytes,
        @DefaultValue("32") @Min(0) long openUploads,
        @DefaultValue("100000") @Min(0) long valuesPerSecond) {}
