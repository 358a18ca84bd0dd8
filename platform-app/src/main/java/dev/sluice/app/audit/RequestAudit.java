package dev.sluice.app.audit;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.app.access.ScopeCheck;
import dev.sluice.app.access.SignedIn;
import dev.sluice.app.resource.ResourceViews;
import dev.sluice.app.web.BodyLimit;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.audit.AuditLog;
import dev.sluice.core.audit.RequestEntry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Logs each request that changed something, before its reply is sent, so that hanging up can't skip the entry. */
@ControllerAdvice
class RequestAudit implements HandlerInterceptor, WebMvcConfigurer, ResponseBodyAdvice<Object> {

    private static final Logger log = LoggerFactory.getLogger(RequestAudit.class);
    private static final Set<Scope> CHANGES =
            EnumSet.of(Scope.ACKNOWLEDGE, Scope.CONFIGURE, Scope.CONTROL, Scope.SUBMIT);
    private static final Pattern CHANGES_NOTHING =
            Pattern.compile(".*/(preview|task-groups/columns|point-lists/check|test-read)");
    private static final Pattern API_ROOT = Pattern.compile("^.*?/api/v1");
    private static final Pattern OF_A_TENANT = Pattern.compile("/admin/tenants/([^/]+).*");

    /** A request that is yet to be logged, with the resource as it was. */
    private final class Pending implements RequestEntry {

        final HttpServletRequest request;
        final Caller caller;
        final String pattern;
        final Optional<JsonNode> before;

        Pending(HttpServletRequest request, Caller caller, String pattern) {
            this.request = request;
            this.caller = caller;
            this.pattern = pattern;
            this.before = request.getMethod().equals("POST") ? Optional.empty() : views.read(pattern, request);
        }

        @Override
        public AuditLog.Entry take(String location, Object reply) {
            request.removeAttribute(ATTRIBUTE);
            return entry(this, location, json.valueToTree(reply));
        }
    }

    private final AuditLog audit;
    private final ResourceViews views;
    private final JsonMapper json;

    RequestAudit(AuditLog audit, ResourceViews views, JsonMapper json) {
        this.audit = audit;
        this.views = views;
        this.json = json;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        // After the checks of the scope and the query.
        registry.addInterceptor(this).addPathPatterns("/api/**").order(2);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        String pattern = String.valueOf(request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE));
        if (handler instanceof HandlerMethod route
                && CHANGES.contains(ScopeCheck.neededBy(route))
                && !"true".equals(request.getParameter("dryRun"))
                && !CHANGES_NOTHING.matcher(pattern).matches()) {
            SignedIn.caller()
                    .ifPresent(caller ->
                            request.setAttribute(RequestEntry.ATTRIBUTE, new Pending(request, caller, pattern)));
        }
        return true;
    }

    @Override
    public boolean supports(MethodParameter reply, Class<? extends HttpMessageConverter<?>> converter) {
        return true;
    }

    @Override
    public @Nullable Object beforeBodyWrite(
            @Nullable Object body,
            MethodParameter reply,
            MediaType type,
            Class<? extends HttpMessageConverter<?>> converter,
            ServerHttpRequest request,
            ServerHttpResponse response) {
        recordOnce(
                ((ServletServerHttpRequest) request).getServletRequest(),
                response.getHeaders().getFirst(HttpHeaders.LOCATION),
                body);
        return body;
    }

    /** For replies with no body. */
    @Override
    public void postHandle(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable ModelAndView view) {
        recordOnce(request, null, null);
    }

    private void recordOnce(HttpServletRequest request, @Nullable String location, @Nullable Object body) {
        if (!(request.getAttribute(RequestEntry.ATTRIBUTE) instanceof Pending pending)) {
            return;
        }
        request.removeAttribute(RequestEntry.ATTRIBUTE);
        try {
            JsonNode reply = json.valueToTree(body);
            if (!reply.path("dryRun").asBoolean(false)) {
                audit.add(entry(pending, requireNonNullElse(location, request.getServletPath()), reply));
            }
        } catch (RuntimeException e) {
            log.error(
                    "Not audited: {} {} by {}",
                    request.getMethod(),
                    request.getRequestURI(),
                    pending.caller.actor(),
                    e);
        }
    }

    /** It goes under the tenant whose the changed thing is, which need not be the one that an admin's request names. */
    private AuditLog.Entry entry(Pending pending, String location, JsonNode reply) {
        String actor = pending.caller.actor();
        String method = pending.request.getMethod();
        String target = API_ROOT.matcher(location).replaceFirst("");
        Map<String, Object> detail = detail(pending, reply);
        if (target.startsWith("/admin/")) {
            Matcher named = OF_A_TENANT.matcher(target);
            return new AuditLog.Entry(actor, named.matches() ? named.group(1) : null, null, method, target, detail);
        }
        return pending.caller
                .tenantFilter()
                .map(tenant -> new AuditLog.Entry(actor, tenant.name(), tenant.id(), method, target, detail))
                .orElseGet(() -> new AuditLog.Entry(
                        actor, reply.path("tenant").stringValue(null), null, method, target, detail));
    }

    private Map<String, Object> detail(Pending pending, JsonNode reply) {
        HttpServletRequest request = pending.request;
        Map<String, Object> detail = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> detail.put(name, values[0]));
        detail.keySet()
                .removeIf(name -> name.startsWith("_")
                        || !String.valueOf(request.getQueryString()).contains(name));
        JsonNode sent = BodyLimit.bodyOf(request).map(json::readTree).orElse(MissingNode.getInstance());
        Optional<ObjectNode> changes = pending.before.flatMap(before ->
                views.read(pending.pattern, request).map(after -> ChangeSummary.between(before, after, sent)));
        if (changes.isPresent()) {
            detail.put("changes", changes.get());
        } else {
            detail.putAll(Map.of("request", ChangeSummary.safe(sent), "result", ChangeSummary.summary(reply)));
            detail.values().removeIf(value -> value instanceof ObjectNode part && part.isEmpty());
        }
        return detail;
    }
}
