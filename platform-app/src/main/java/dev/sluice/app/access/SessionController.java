package dev.sluice.app.access;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseCookie;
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

    record Session(boolean admin, @Nullable String tenant, Set<Scope> scopes, String csrfToken) {}

    private final Sessions sessions;
    private final Credentials credentials;

    SessionController(Sessions sessions, Credentials credentials) {
        this.sessions = sessions;
        this.credentials = credentials;
    }

    @PostMapping(consumes = MediaType.APPLICATION_JSON_VALUE)
    ResponseEntity<Session> signIn(@RequestBody @Valid SignIn body, HttpServletRequest request) {
        String key = body.key().strip();
        String token = sessions.open(key);
        return ResponseEntity.ok()
                .header(HttpHeaders.SET_COOKIE, cookie(token, Sessions.LIFETIME, request))
                .body(describe(credentials.ofKey(key, null), token));
    }

    /** Answers 204 to a browser that isn't signed in. */
    @GetMapping
    ResponseEntity<Session> current(@CookieValue(name = Sessions.COOKIE, defaultValue = "") String token) {
        return SignedIn.caller()
                .map(caller -> ResponseEntity.ok(describe(caller, token)))
                .orElseGet(() -> ResponseEntity.noContent().build());
    }

    @DeleteMapping
    ResponseEntity<Void> signOut(
            @CookieValue(name = Sessions.COOKIE, defaultValue = "") String token, HttpServletRequest request) {
        sessions.close(token);
        return ResponseEntity.noContent()
                .header(HttpHeaders.SET_COOKIE, cookie("", Duration.ZERO, request))
                .build();
    }

    private static Session describe(Caller caller, String token) {
        return new Session(
                caller.isAdmin(),
                caller.tenantFilter().map(Tenant::name).orElse(null),
                caller.scopes(),
                Sessions.csrfToken(token));
    }

    private static String cookie(String token, Duration lifetime, HttpServletRequest request) {
        boolean https = request.isSecure()
                || String.valueOf(request.getHeader(HttpHeaders.ORIGIN)).startsWith("https:");
        return ResponseCookie.from(Sessions.COOKIE, token)
                .httpOnly(true)
                .sameSite("Strict")
                .secure(https)
                .path("/")
                .maxAge(lifetime)
                .build()
                .toString();
    }
}
