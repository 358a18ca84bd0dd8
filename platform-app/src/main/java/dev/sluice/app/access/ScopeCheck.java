package dev.sluice.app.access;

import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.iot.pipeline.push.LineProtocolController;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Holds every route to a scope, so that a new one is closed by default. */
@Component
public class ScopeCheck implements HandlerInterceptor, WebMvcConfigurer {
    public static Scope neededBy(HandlerMethod route) {
        Needs stated = route.getMethodAnnotation(Needs.class);
        if (stated != null) {
            return stated.value();
        }
        return route.hasMethodAnnotation(GetMapping.class) ? Scope.READ : Scope.CONFIGURE;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).addPathPatterns("/api/**", LineProtocolController.V1);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod route && request.getDispatcherType() == DispatcherType.REQUEST) {
            SignedIn.caller().orElseThrow().require(neededBy(route));
        }
        return true;
    }
}
