package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SignedPosterTest {
    @AutoClose
    private final SignedPoster poster = new SignedPoster();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @Test
    void aCallThatHangsEndsAtItsDeadline() {
        target.behave(call -> {
            new CountDownLatch(1).await();
            return Answer.of(200);
        });

        assertThatThrownBy(() -> post(Duration.ofMillis(200)))
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessage("no complete reply within 200ms");
    }

    @Test
    void aHugeReplyIsCutAtTheCap() throws IOException {
        target.behave(call -> new Answer(200, Map.of(), "x".repeat(5_000_000)));

        Reply reply = post(Duration.ofMinutes(1));

        assertThat(reply.truncated()).isTrue();
        assertThat(reply.body()).hasSize(SignedPoster.MAX_REPLY_BYTES);
    }

    @Test
    void aRedirectIsNotFollowed() throws IOException {
        target.behave(call -> new Answer(307, Map.of("Location", target.url() + "other"), ""));

        assertThat(post(Duration.ofMinutes(1)).status()).isEqualTo(307);
        assertThat(target.calls()).hasSize(1);
    }

    @Test
    void retryAfterIsReadAsSecondsOrADate() {
        Instant now = Instant.parse("2030-01-31T09:00:00Z");

        assertThat(new Reply(429, "", false, "7").retryAfter(now)).contains(Duration.ofSeconds(7));
        assertThat(new Reply(429, "", false, "Thu, 31 Jan 2030 09:01:00 GMT").retryAfter(now))
                .contains(Duration.ofMinutes(1));
        assertThat(new Reply(429, "", false, "soon").retryAfter(now)).isEmpty();
    }

    private Reply post(Duration timeout) throws IOException {
        return poster.post(new Endpoint(URI.create(target.url()), null, Map.of(), timeout), "id", "{}".getBytes(UTF_8));
    }
}
