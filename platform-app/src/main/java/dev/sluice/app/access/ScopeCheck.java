package dev.sluice.app.access;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.ForWorkers;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.access.Scope;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.pipeline.push.LineProtocolController;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Holds every route to a scope, so that a new one is closed by default. */
@Component
public class ScopeCheck implements HandlerInterceptor, WebMvcConfigurer {
    static final Set<Scope> LIMITED = Set.of(Scope.READ, Scope.ACKNOWLEDGE);

    public static Scope neededBy(HandlerMethod route) {
        Needs stated = route.getMethodAnnotation(Needs.class);
        if (stated != null) {
            return stated.value();
        }
        if (route.hasMethodAnnotation(ForWorkers.class)) {
            return Scope.CONSUME;
        }
        return route.hasMethodAnnotation(GetMapping.class) ? Scope.READ : Scope.CONFIGURE;
    }

    static void checkLimitable(Map<String, String> labels, Collection<Scope> scopes) {
        if (!labels.isEmpty() && !LIMITED.containsAll(scopes)) {
            throw Problem.invalid("labels", "go only with the scopes read and acknowledge.");
        }
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).addPathPatterns("/api/**", LineProtocolController.V1);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod route && request.getDispatcherType() == DispatcherType.REQUEST) {
            Caller caller = SignedIn.caller().orElseThrow();
            if (route.hasMethodAnnotation(ForWorkers.class)) {
                caller.requireWorkerOf(String.valueOf(((Map<?, ?>)
                                requireNonNull(request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE)))
                        .get("name")));
            } else {
                if (caller.isLimited() && !route.hasMethodAnnotation(OpenToLimited.class)) {
                    throw Problem.of(
                            403,
                            "limited-by-label",
                            "Access that is limited by label opens only devices, their values and alarms, boards and reports.");
                }
                caller.require(neededBy(route));
            }
        }
        return true;
    }
}
