package dev.sluice.app.startup;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisChannels;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.core.role.SluiceSettings;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.data.redis.autoconfigure.ClientResourcesBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

@Configuration(proxyBeanMethods = false)
class RedisConfiguration {
    /**
     * Left alone, Lettuce queues commands without limit while Redis is away, and sends them when they are stale. On a
     * Cluster, rejecting them also rejects the first command to each node, so there they wait until they time out.
     */
    @Bean
    LettuceClientOptionsBuilderCustomizer failWhileDisconnected() {
        return options -> options.disconnectedBehavior(
                        options instanceof ClusterClientOptions.Builder
                                ? ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS
                                : ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(100_000)
                .replayFilter(command -> true);
    }

    @Bean
    RedisChannels redisChannels() {
        return new RedisChannels();
    }

    @Bean
    ClientResourcesBuilderCustomizer reconnectPromptly(RedisChannels channels) {
        return channels::configure;
    }

    @Bean
    RedisWatch redisWatch(LettuceConnectionFactory connections, RedisChannels channels, KeyPrefix stage) {
        return new RedisWatch(connections, channels, stage);
    }

    /** Checks Redis as soon as its client exists, before the slower beans are made. */
    @Bean
    static BeanPostProcessor checkRedis(Environment environment) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof RedisConnectionFactory redis && name.equals("redisConnectionFactory")) {
                    new ServerChecks(SluiceSettings.from(environment)).checkRedis(redis);
                }
                return bean;
            }
        };
    }
}
