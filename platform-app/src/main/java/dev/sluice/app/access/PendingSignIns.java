package dev.sluice.app.access;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseCookie;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.web.AuthorizationRequestRepository;
import org.springframework.security.oauth2.core.endpoint.OAuth2AuthorizationRequest;
import org.springframework.security.oauth2.core.endpoint.OAuth2ParameterNames;
import org.springframework.security.oauth2.core.endpoint.PkceParameterNames;
import org.springframework.security.oauth2.core.oidc.endpoint.OidcParameterNames;
import org.springframework.web.util.WebUtils;

/** Keeps a sign-in that is under way in the browser's cookie, so that any node can finish it. */
record PendingSignIns(Supplier<ClientRegistration> provider, boolean https)
        implements AuthorizationRequestRepository<OAuth2AuthorizationRequest> {
    private static final String COOKIE = "sluice_sign_in";
    private static final Duration LIFETIME = Duration.ofMinutes(15);

    @Override
    public void saveAuthorizationRequest(
            OAuth2AuthorizationRequest pending, HttpServletRequest request, HttpServletResponse response) {
        set(
                String.join(
                        ":",
                        pending.getState(),
                        pending.<String>getAttribute(OidcParameterNames.NONCE),
                        pending.<String>getAttribute(PkceParameterNames.CODE_VERIFIER)),
                LIFETIME,
                response);
    }

    /** Only the three random values come from the cookie. */
    @Override
    public @Nullable OAuth2AuthorizationRequest loadAuthorizationRequest(HttpServletRequest request) {
        Cookie cookie = WebUtils.getCookie(request, COOKIE);
        String[] parts = cookie == null ? new String[0] : cookie.getValue().split(":", -1);
        if (parts.length != 3 || !parts[0].equals(request.getParameter(OAuth2ParameterNames.STATE))) {
            return null;
        }
        ClientRegistration client = provider.get();
        return OAuth2AuthorizationRequest.authorizationCode()
                .authorizationUri(requireNonNull(client.getProviderDetails().getAuthorizationUri()))
                .clientId(client.getClientId())
                .redirectUri(client.getRedirectUri())
                .scopes(client.getScopes())
                .state(parts[0])
                .attributes(Map.of(
                        OAuth2ParameterNames.REGISTRATION_ID,
                        client.getRegistrationId(),
                        OidcParameterNames.NONCE,
                        parts[1],
                        PkceParameterNames.CODE_VERIFIER,
                        parts[2]))
                .build();
    }

    @Override
    public @Nullable OAuth2AuthorizationRequest removeAuthorizationRequest(
            HttpServletRequest request, HttpServletResponse response) {
        set("", Duration.ZERO, response);
        return loadAuthorizationRequest(request);
    }

    /** Lax, since the provider's site sends the browser back. */
    private void set(String value, Duration lifetime, HttpServletResponse response) {
        response.addHeader(
                HttpHeaders.SET_COOKIE,
                ResponseCookie.from(COOKIE, value)
                        .httpOnly(true)
                        .sameSite("Lax")
                        .secure(https)
                        .path("/login")
                        .maxAge(lifetime)
                        .build()
                        .toString());
    }
}
