package dev.sluice.app.access;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.pipeline.push.LineProtocolController;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.MDC;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.authentication.www.BasicAuthenticationConverter;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.util.WebUtils;

/** Finds the caller of a request, by its key or else its session cookie. */
final class SignInFilter extends OncePerRequestFilter {
    private static final String BEARER = "Bearer ";

    private final Callers callers;
    private final HandlerExceptionResolver problems;

    SignInFilter(Callers callers, HandlerExceptionResolver problems) {
        this.callers = callers;
        this.problems = problems;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        String path = request.getServletPath();
        boolean signingIn = path.equals("/session") && request.getMethod().equals("POST");
        return signingIn
                || !(path.startsWith("/api/")
                        || path.startsWith("/uplink/")
                        || LineProtocolController.serves(request)
                        || path.equals("/session")
                        || path.equals("/actuator/prometheus"));
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Optional<Caller> caller;
        try {
            caller = identify(request);
        } catch (RuntimeException e) {
            problems.resolveException(request, response, null, e);
            return;
        }
        caller.ifPresent(found -> SecurityContextHolder.getContext().setAuthentication(new SignedIn(found)));
        caller.flatMap(Caller::tenantFilter).ifPresent(tenant -> MDC.put("tenant", tenant.name()));
        try {
            chain.doFilter(request, response);
        } finally {
            MDC.remove("tenant");
        }
    }

    static boolean hasKey(HttpServletRequest request) {
        return StringUtils.startsWithIgnoreCase(request.getHeader(HttpHeaders.AUTHORIZATION), BEARER);
    }

    /** InfluxDB's clients send a key as a token, or as the password of any user. */
    private static Optional<String> keyOf(HttpServletRequest request) {
        String header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "");
        boolean influx = LineProtocolController.serves(request);
        if (hasKey(request) || (influx && StringUtils.startsWithIgnoreCase(header, "Token "))) {
            return Optional.of(header.substring(header.indexOf(' ')).strip());
        }
        try {
            return Optional.ofNullable(influx ? new BasicAuthenticationConverter().convert(request) : null)
                    .map(user -> String.valueOf(user.getCredentials()));
        } catch (BadCredentialsException e) {
            return Optional.empty();
        }
    }

    private Optional<Caller> identify(HttpServletRequest request) {
        String tenant = request.getHeader("Sluice-Tenant");
        Optional<String> key = keyOf(request);
        if (key.isPresent()) {
            return Optional.of(callers.ofKey(key.get(), tenant));
        }
        Cookie cookie = WebUtils.getCookie(request, Sessions.COOKIE);
        if (cookie == null) {
            return Optional.empty();
        }
        if (request.getMethod().equals("GET")) {

            return callers.ofSession(
                    cookie.getValue(), tenant != null ? tenant : request.getParameter(SignedIn.TENANT_PARAMETER));
        }
        if (!Digests.same(
                Sessions.csrfToken(cookie.getValue()), String.valueOf(request.getHeader(Sessions.CSRF_HEADER)))) {
            throw Problem.of(
                    403,
                    "csrf",
                    "A change made with a session cookie needs that session's " + Sessions.CSRF_HEADER
                            + " header. Reload the page.");
        }
        return callers.ofSession(cookie.getValue(), tenant);
    }
}
