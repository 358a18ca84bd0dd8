package dev.sluice.bulk.credentials;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.SteadyClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.oauth2.core.OAuth2AccessToken;

/** One client's OAuth2 token, which all the workers of a node share. One of them fetches it while the others wait. */
final class AccessToken {
    /** How long a failure stands, and how soon a token that has never worked may be replaced. */
    private static final long REST_MILLIS = 1000;

    private static final long MOST_EARLY_MILLIS = 60_000;
    /** Spring Security reports a token with no stated life as one of a second. */
    private static final Duration UNSTATED_LIFE = Duration.ofSeconds(1);

    private final Supplier<OAuth2AccessToken> fetch;
    private final String clientSecret;
    private final SteadyClock clock;
    private @Nullable SignIn current;
    private @Nullable SignInException failure;
    private long fetchedAt;
    private long renewAt;
    private long expiresAt;

    AccessToken(Supplier<OAuth2AccessToken> fetch, String clientSecret, SteadyClock clock) {
        this.fetch = fetch;
        this.clientSecret = clientSecret;
        this.clock = clock;
    }

    /** While renewing fails, the old token serves until it expires. */
    synchronized SignIn get() {
        if (clock.millis() >= renewAt) {
            renew();
        }
        if (failure != null && clock.millis() >= expiresAt) {
            throw failure;
        }
        return requireNonNull(current);
    }

    /** Another token than the one that met a 401, if that is worth trying. */
    synchronized Optional<SignIn> instead(SignIn refused) {
        boolean mayHaveLapsed = refused.wasAccepted() || clock.millis() >= fetchedAt + REST_MILLIS;
        if (refused.equals(current) && mayHaveLapsed) {
            expiresAt = 0;
            renewAt = failure == null ? 0 : renewAt;
        }
        return Optional.of(get()).filter(next -> !next.equals(refused));
    }

    private void renew() {
        try {
            long askedAt = clock.millis();
            OAuth2AccessToken token = fetch.get();
            Duration stated =
                    Duration.between(requireNonNull(token.getIssuedAt()), requireNonNull(token.getExpiresAt()));
            long life = (stated.equals(UNSTATED_LIFE) ? Duration.ofHours(1) : stated).toMillis();
            current = new SignIn(
                    "Authorization", "Bearer " + token.getTokenValue(), List.of(token.getTokenValue(), clientSecret));
            failure = null;
            fetchedAt = clock.millis();
            expiresAt = askedAt + life;
            renewAt = expiresAt - Math.min(life / 4, MOST_EARLY_MILLIS);
        } catch (SignInException e) {
            failure = e;
            renewAt = clock.millis() + REST_MILLIS;
        }
    }
}
