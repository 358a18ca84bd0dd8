package dev.sluice.app.retention;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

@ConfigurationProperties("sluice.retention")
record RetentionSettings(
        @DefaultValue("365d") Duration audit,
        @DefaultValue("7d") Duration webhookDeliveries) {}
