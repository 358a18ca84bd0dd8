package dev.sluice.app.access;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.config.Release;
import dev.sluice.core.database.DatabaseWatch;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CookieValue;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Signs the console in and out. Signing in takes only JSON, which a form on another site can't send. */
@RestController
@RequestMapping("/session")
@ConditionalOnRole(Role.API)
class SessionController {
    record SignIn(@NotBlank String key) {}

    /**
     * @param person null for a key's session
     * @param down the servers that don't answer this node, which every page of the console names
     */
    record Session(
            boolean admin,
            @Nullable String tenant,
            Set<Scope> scopes,
            Map<String, String> labels,
            String csrfToken,
            @Nullable Person person,
            List<String> down,
            String version) {}

    record Ways(@Nullable String byName) {}

    private final Sessions sessions;
    private final Callers callers;

    private final DatabaseWatch postgres;
    private final RedisWatch redis;
    private final OidcSettings oidc;
    private final OidcSignIn signIn;

    SessionController(
            Sessions sessions,
            Callers callers,
            DatabaseWatch postgres,
            RedisWatch redis,
            OidcSettings oidc,
            OidcSignIn signIn) {
        this.postgres = postgres;
        this.redis = redis;
        this.oidc = oidc;
        this.sessions = sessions;
        this.callers = callers;
        this.signIn = signIn;
    }

    @PostMapping(consumes = MediaType.APPLICATION_JSON_VALUE)
    ResponseEntity<Session> signIn(@RequestBody @Valid SignIn body, HttpServletRequest request) {
        String key = body.key().strip();
        String token = sessions.open(key);
        return ResponseEntity.ok()
                .header(HttpHeaders.SET_COOKIE, cookie(token, Sessions.LIFETIME, request))
                .body(describe(callers.ofKey(key, null), token));
    }

    /** Answers 204 to a browser that isn't signed in. */
    @GetMapping
    ResponseEntity<Session> current(@CookieValue(name = Sessions.COOKIE, defaultValue = "") String token) {
        return SignedIn.caller()
                .map(caller -> ResponseEntity.ok(describe(caller, token)))
                .orElseGet(() -> ResponseEntity.noContent().build());
    }

    /** {@code byName} is where to send a browser, if people can sign in. */
    @GetMapping("/ways")
    Ways ways() {
        return new Ways(oidc.isSet() ? signIn.start().toString() : null);
    }

    @DeleteMapping
    ResponseEntity<Void> signOut(
            @CookieValue(name = Sessions.COOKIE, defaultValue = "") String token, HttpServletRequest request) {
        sessions.close(token);
        return ResponseEntity.noContent()
                .header(HttpHeaders.SET_COOKIE, cookie("", Duration.ZERO, request))
                .build();
    }

    private Session describe(Caller caller, String token) {
        var down = new ArrayList<String>();
        if (postgres.isAway()) {
            down.add("PostgreSQL");
        }
        if (!redis.isUp()) {
            down.add("Redis");
        }
        return new Session(
                caller.isAdmin(),
                caller.tenantFilter().map(Tenant::name).orElse(null),
                caller.scopes(),
                caller.labels(),
                Sessions.csrfToken(token),
                callers.personOf(token).orElse(null),
                down,
                Release.VERSION);
    }

    private static String cookie(String token, Duration lifetime, HttpServletRequest request) {
        boolean https = request.isSecure()
                || String.valueOf(request.getHeader(HttpHeaders.ORIGIN)).startsWith("https:");
        return Sessions.cookie(token, lifetime, https);
    }
}
