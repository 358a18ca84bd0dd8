package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two nodes, and a token server that takes each refresh token once. */
class RefreshTokenDrill {
    @AutoClose
    private final Servers servers = Servers.start();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final AtomicInteger newest = new AtomicInteger();
    private final AtomicBoolean hangsUp = new AtomicBoolean();

    private Answer answer(HttpTarget.Call call) throws InterruptedException {
        if (!call.path().equals("/token")) {
            return Answer.of(call.headers().getFirst("Authorization").startsWith("Bearer access-") ? 200 : 401);
        }
        int used = Integer.parseInt(call.body().replaceAll(".*refresh_token=chain-(\\d+).*", "$1"));
        if (!newest.compareAndSet(used, used + 1)) {
            return Answer.json(400, "{'error': 'invalid_grant'}");
        }
        if (hangsUp.get()) {
            new CountDownLatch(1).await();
        }
        return Answer.json(
                200,
                "{'access_token': 'access-%d', 'refresh_token': 'chain-%<d', 'expires_in': 1}".formatted(used + 1));
    }

    private List<String> tokenRequests() {
        return target.calls().stream()
                .filter(call -> call.path().equals("/token"))
                .map(HttpTarget.Call::body)
                .toList();
    }

    @Test
    void noneIsUsedTwiceOrLostAndOneWithNoAnswerIsReported() {
        target.behave(this::answer);
        try (SluiceNode first = SluiceNode.serving(servers).roles("api,worker").launch();
                SluiceNode second = SluiceNode.serving(servers).roles("worker").launch()) {
            second.awaitReady();
            Bulk bulk = Bulk.rest(
                    Customer.create(first.awaitReady().admin()),
                    target,
                    "'url': 'TARGET/api', 'auth': {'type': 'oauth2', 'tokenUrl': 'TARGET/token', 'params': {'audience': 'crm'}}");
            String path = "/actions/" + bulk.action() + "/credentials";
            bulk.api()
                    .put(path, Map.of("clientId", "id", "clientSecret", "secret", "refreshToken", "chain-0"))
                    .ok();
            bulk.limit(Map.of("ratePerSecond", 60));
            Stream.generate(() -> bulk.submit(25)).limit(16).toList().forEach(Group::awaitAllSucceeded);
            assertThat(newest).hasValueGreaterThan(3);

            Stream.of(first, second).forEach(SluiceNode::kill);
            first.start();
            bulk.submit(5).awaitAllSucceeded();
            int before = newest.get();
            hangsUp.set(true);
            Group group = bulk.submit(300);
            group.await("status", "paused");

            assertThat(group.results(""))
                    .anyMatch(result -> result.path("errorCode").asString("").equals("token-in-doubt"));
            assertThat(tokenRequests())
                    .doesNotHaveDuplicates()
                    .hasSize(newest.get())
                    .hasSizeGreaterThan(before)
                    .allMatch(body -> body.contains("audience=crm"));
            hangsUp.set(false);
            bulk.api().put(path, Map.of("refreshToken", "chain-" + newest)).ok();
            group.awaitAllSucceeded();
        }
    }
}
