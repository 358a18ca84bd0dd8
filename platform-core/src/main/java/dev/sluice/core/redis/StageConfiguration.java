package dev.sluice.core.redis;

import dev.sluice.core.role.SluiceSettings;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class StageConfiguration {
    @Bean
    Stage stage(SluiceSettings settings) {
        return new Stage(settings.stage());
    }
}
