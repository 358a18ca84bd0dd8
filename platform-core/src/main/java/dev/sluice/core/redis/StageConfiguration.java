package dev.sluice.core.redis;

import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.core.role.SluiceSettings;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@RunsOnEdge
class StageConfiguration {
    @Bean
    KeyPrefix stage(SluiceSettings settings) {
        return new KeyPrefix(settings.stage());
    }
}
