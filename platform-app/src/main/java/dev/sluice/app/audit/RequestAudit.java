package dev.sluice.app.audit;

import dev.sluice.app.access.ScopeCheck;
import dev.sluice.app.access.SignedIn;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.audit.AuditLog;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Logs each request that changed something. Bodies stay out, since they can hold secrets. */
@Component
class RequestAudit implements HandlerInterceptor, WebMvcConfigurer {
    private static final Logger log = LoggerFactory.getLogger(RequestAudit.class);
    private static final Set<Scope> CHANGES = EnumSet.of(Scope.CONFIGURE, Scope.CONTROL, Scope.SUBMIT);
    private static final Pattern CHANGES_NOTHING = Pattern.compile(".*/(preview|test-read)");

    private final AuditLog audit;

    RequestAudit(AuditLog audit) {
        this.audit = audit;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).addPathPatterns("/api/**");
    }

    @Override
    public void postHandle(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable ModelAndView view) {
        if (!(handler instanceof HandlerMethod route)
                || !CHANGES.contains(ScopeCheck.neededBy(route))
                || response.getStatus() >= 300) {
            return;
        }
        String pattern = String.valueOf(request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE));
        if (CHANGES_NOTHING.matcher(pattern).matches() || "true".equals(request.getParameter("dryRun"))) {
            return;
        }
        Map<String, String> detail = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> detail.put(name, values[0]));
        String target = Objects.requireNonNullElse(response.getHeader(HttpHeaders.LOCATION), request.getServletPath());
        SignedIn.caller().ifPresent(caller -> {
            try {
                audit.record(
                        caller.actor(),
                        caller.tenantFilter().map(Tenant::name).orElse(null),
                        request.getMethod(),
                        target.replaceFirst("^.*?/api/v1", ""),
                        detail);
            } catch (RuntimeException e) {
                log.error("Not audited: {} {} by {}", request.getMethod(), request.getRequestURI(), caller.actor(), e);
            }
        });
    }
}
