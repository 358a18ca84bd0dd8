package dev.sluice.app.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.http.Endpoint;
import dev.sluice.core.http.Reply;
import dev.sluice.core.http.SignedPoster;
import dev.sluice.core.http.SigningKey;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Sends what is due. Each tenant has one sender at a time on a node, so a slow webhook delays no other tenant's. */
@Component
@ConditionalOnRole({Role.WORKER, Role.PIPELINE})
class WebhookSender implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(WebhookSender.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);
    private static final int MOST_TENANTS_AT_ONCE = 256;

    private record Delivery(
            long id,
            UUID messageId,
            String body,
            int attempts,
            @Nullable String webhookUrl,
            @Nullable String webhookSecret) {}

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final SignedPoster poster;
    private final MeterRegistry meters;
    private final Set<Long> sending = ConcurrentHashMap.newKeySet();
    private final ExecutorService senders = Executors.newCachedThreadPool(Threads.named("webhook"));

    WebhookSender(JdbcClient jdbc, JsonMapper json, SignedPoster poster, MeterRegistry meters) {
        this.jdbc = jdbc;
        this.json = json;
        this.poster = poster;
        this.meters = meters;
    }

    @Bean
    Loop webhookDispatch() {
        return Loop.every(
                "webhooks",
                Duration.ofMillis(500),
                () -> jdbc.sql("SELECT DISTINCT tenant_id FROM outbox WHERE status = 'pending' AND due_at <= now()")
                        .query(row -> {
                            long tenant = row.getLong(1);
                            if (sending.size() < MOST_TENANTS_AT_ONCE && sending.add(tenant)) {
                                senders.execute(() -> sendAllDue(tenant));
                            }
                        }));
    }

    private void sendAllDue(long tenant) {
        try {
            for (Optional<Delivery> next = claim(tenant);
                    next.isPresent();
                    next = senders.isShutdown() ? Optional.empty() : claim(tenant)) {
                send(next.get());
            }
        } catch (RuntimeException e) {
            log.warn("A webhook delivery will be tried again: {}", e.toString());
        } finally {
            sending.remove(tenant);
        }
    }

    /** Claims by putting the row off past the call's deadline, so that it comes due again if this node dies. */
    private Optional<Delivery> claim(long tenant) {
        return jdbc.sql("""
                UPDATE outbox o SET due_at = now() + make_interval(secs => :hold) FROM tenants t
                WHERE t.id = o.tenant_id AND o.id = (
                    SELECT id FROM outbox WHERE tenant_id = :tenant AND status = 'pending' AND due_at <= now()
                    ORDER BY due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
                RETURNING o.id, message_id, body, attempts, webhook_url, webhook_secret""")
                .param("hold", TIMEOUT.plusSeconds(5).toSeconds())
                .param("tenant", tenant)
                .query(Delivery.class)
                .optional();
    }

    private void send(Delivery delivery) {
        Instant now = Instant.now();
        Duration wait = Duration.ofMillis((long) ((1000L << Math.min(delivery.attempts(), 12))
                * ThreadLocalRandom.current().nextDouble(0.8, 1.2)));
        Attempt attempt;
        try {
            Reply reply = poster.post(
                    endpoint(delivery),
                    delivery.messageId().toString(),
                    delivery.body().getBytes(UTF_8),
                    SignedPoster.MAX_REPLY_BYTES);
            attempt = new Attempt(now, reply.status(), null);
            wait = Collections.max(List.of(wait, reply.retryAfter(now).orElse(wait)));
        } catch (IOException e) {
            attempt = new Attempt(now, null, e.getMessage());
        }
        meters.counter("sluice.webhook.attempts", "outcome", attempt.succeeded() ? "delivered" : "failed")
                .increment();
        jdbc.sql("""
                UPDATE outbox SET attempts = attempts + 1, due_at = now() + make_interval(secs => :wait),
                    attempt_log = (CASE WHEN jsonb_array_length(attempt_log) < 50 THEN attempt_log ELSE attempt_log - 0 END) || :attempt::jsonb,
                    status = CASE WHEN :succeeded THEN 'delivered' WHEN give_up_at < now() THEN 'failed' ELSE status END
                WHERE id = :id""")
                .param("wait", Math.min(wait.toMillis(), LONGEST_WAIT.toMillis()) / 1000.0)
                .param("attempt", json.writeValueAsString(List.of(attempt)))
                .param("succeeded", attempt.succeeded())
                .param("id", delivery.id())
                .update();
    }

    private static Endpoint endpoint(Delivery delivery) throws IOException {
        if (delivery.webhookUrl() == null) {
            throw new IOException("The tenant no longer has a webhookUrl");
        }
        SigningKey key =
                delivery.webhookSecret() == null ? null : SigningKey.parse("webhookSecret", delivery.webhookSecret());
        return new Endpoint(URI.create(delivery.webhookUrl()), key, Map.of(), TIMEOUT);
    }

    @Override
    public void close() {
        senders.shutdown();
    }
}
