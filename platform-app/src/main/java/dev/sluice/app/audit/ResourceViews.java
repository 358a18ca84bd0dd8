package dev.sluice.app.audit;

import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolverComposite;
import org.springframework.web.method.support.InvocableHandlerMethod;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.ServletRequestDataBinderFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads what a GET of a request's own path would answer. Such a reply holds no secret, whatever the resource. */
@Component
class ResourceViews {

    private static final Logger log = LoggerFactory.getLogger(ResourceViews.class);

    private final JsonMapper json;
    private final Supplier<Map<String, InvocableHandlerMethod>> readers;

    ResourceViews(
            JsonMapper json,
            @Qualifier("requestMappingHandlerMapping") ObjectProvider<RequestMappingHandlerMapping> mapping,
            ObjectProvider<RequestMappingHandlerAdapter> adapter) {
        this.json = json;
        this.readers = SingletonSupplier.of(() -> readers(mapping.getObject(), adapter.getObject()));
    }

    /** An empty object where the resource doesn't exist. Empty where the path names no single resource that can be read. */
    Optional<JsonNode> read(String pattern, HttpServletRequest request) {
        InvocableHandlerMethod reader = readers.get().get(pattern);
        if (reader == null) {
            return Optional.empty();
        }
        try {
            Object view = reader.invokeForRequest(new ServletWebRequest(request), new ModelAndViewContainer());
            return Optional.of(json.readTree(json.writeValueAsString(view)));
        } catch (Problem e) {
            return e.status() == 404 ? Optional.of(json.createObjectNode()) : Optional.empty();
        } catch (Exception e) {
            log.debug("{} could not be read for the audit log", pattern, e);
            return Optional.empty();
        }
    }

    private static Map<String, InvocableHandlerMethod> readers(
            RequestMappingHandlerMapping mapping, RequestMappingHandlerAdapter adapter) {
        var resolvers = new HandlerMethodArgumentResolverComposite().addResolvers(adapter.getArgumentResolvers());
        Map<String, InvocableHandlerMethod> readers = new HashMap<>();
        mapping.getHandlerMethods().forEach((route, method) -> {
            Class<?> reply = method.getReturnType().getParameterType();
            if (route.getMethodsCondition().getMethods().contains(RequestMethod.GET)
                    && reply.isRecord()
                    && reply != Page.class) {
                var reader = new InvocableHandlerMethod(method.createWithResolvedBean());
                reader.setHandlerMethodArgumentResolvers(resolvers);
                reader.setDataBinderFactory(
                        new ServletRequestDataBinderFactory(null, adapter.getWebBindingInitializer()));
                route.getPatternValues().forEach(pattern -> readers.put(pattern, reader));
            }
        });
        return readers;
    }
}
