package dev.sluice.bulk.credentials;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.core.http.HttpCaller;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** The node's OAuth2 tokens. They outlive an edit of their action, and are never stored. */
@Component
public class AccessTokens {
    private record Client(Auth auth, Credentials credentials) {}

    private final Cache<Client, AccessToken> tokens = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterAccess(Duration.ofDays(1))
            .build();
    private final Supplier<TokenRequests> requests;

    AccessTokens(HttpCaller caller) {
        requests = SingletonSupplier.of(() -> new TokenRequests(caller));
    }

    AccessToken of(Auth auth, Credentials credentials) {
        return tokens.get(
                new Client(auth, credentials),
                any -> new AccessToken(
                        () -> requests.get().fetch(auth, credentials),
                        requireNonNull(credentials.clientSecret()),
                        SteadyClock.SYSTEM));
    }
}
