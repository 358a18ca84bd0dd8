package dev.sluice.bulk.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Problem;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Signs in the calls of one action. A tenant that has credentials of its own never gets the shared ones. */
public final class SignIns {
    private final Auth auth;
    private final @Nullable Credentials shared;
    private final Map<TenantId, Credentials> own;
    private final AccessTokens tokens;
    private final Map<TenantId, Supplier<SignIn>> byTenant = new ConcurrentHashMap<>();

    /** Throws a {@link Problem} that names the field at fault. */
    public SignIns(Auth auth, @Nullable Credentials shared, Map<TenantId, Credentials> own, AccessTokens tokens) {
        auth.check();
        Optional.ofNullable(shared).flatMap(auth::fault).ifPresent(fault -> {
            throw Problem.invalid("credentials", fault);
        });
        this.auth = auth;
        this.shared = shared;
        this.own = own;
        this.tokens = tokens;
    }

    public Auth auth() {
        return auth;
    }

    public String header() {
        return requireNonNullElse(auth.header(), "Authorization");
    }

    /** Throws a {@link SignInException}. */
    public SignIn of(TenantId tenant) {
        return byTenant.computeIfAbsent(tenant, any -> source(credentialsOf(tenant)))
                .get();
    }

    /** What to try once more with after a 401. Throws a {@link SignInException}. */
    public Optional<SignIn> instead(TenantId tenant, SignIn refused) {
        return auth.type() == Auth.Type.OAUTH2
                ? tokens.of(auth, credentialsOf(tenant)).instead(refused)
                : Optional.empty();
    }

    private Credentials credentialsOf(TenantId tenant) {
        Credentials credentials = own.containsKey(tenant) ? own.get(tenant) : shared;
        if (credentials == null) {
            throw new SignInException(ItemResult.unauthorized(
                    "no-credentials", "the action needs credentials, and the tenant has set none"));
        }
        auth.fault(credentials).ifPresent(fault -> {
            throw new SignInException(ItemResult.unauthorized("no-credentials", "the tenant's credentials " + fault));
        });
        return credentials;
    }

    private Supplier<SignIn> source(Credentials credentials) {
        if (auth.type() == Auth.Type.OAUTH2) {
            return tokens.of(auth, credentials)::get;
        }
        SignIn fixed = auth.type() == Auth.Type.BASIC ? basic(credentials) : token(requireNonNull(credentials.token()));
        return () -> fixed;
    }

    private SignIn token(String token) {
        String bare = token.substring(token.lastIndexOf(' ') + 1);
        return new SignIn(header(), auth.type() == Auth.Type.BEARER ? "Bearer " + token : token, List.of(token, bare));
    }

    private SignIn basic(Credentials credentials) {
        String username = requireNonNull(credentials.username());
        String password = requireNonNull(credentials.password());
        String encoded = Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
        return new SignIn(header(), "Basic " + encoded, List.of(encoded, password.length() > 1 ? password : username));
    }
}
