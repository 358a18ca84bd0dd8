package dev.sluice.app.resource;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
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
public class ResourceViews {

    private static final Logger log = LoggerFactory.getLogger(ResourceViews.class);

    private final JsonMapper json;
    private final Supplier<Map<String, InvocableHandlerMethod>> readers;
    private final Supplier<Set<String>> replaceable;

    ResourceViews(
            JsonMapper json,
            @Qualifier("requestMappingHandlerMapping") ObjectProvider<RequestMappingHandlerMapping> mapping,
            ObjectProvider<RequestMappingHandlerAdapter> adapter) {
        this.json = json;
        this.replaceable = SingletonSupplier.of(() -> mapping.getObject().getHandlerMethods().keySet().stream()
                .filter(route -> route.getMethodsCondition().getMethods().contains(RequestMethod.PUT))
                .flatMap(route -> route.getPatternValues().stream())
                .collect(Collectors.toSet()));
        this.readers = SingletonSupplier.of(() -> readers(mapping.getObject(), adapter.getObject()));
    }

    /** An empty object where the resource doesn't exist. Empty where the path names no single resource that can be read. */
    public Optional<JsonNode> read(String pattern, HttpServletRequest request) {
        try {
            return readers.get().containsKey(pattern) ? Optional.of(require(pattern, request)) : Optional.empty();
        } catch (Exception e) {
            log.debug("{} could not be read for the audit log", pattern, e);
            return Optional.empty();
        }
    }

    /** Whether it can be read, and replaced with a PUT. */
    boolean isSetting(String pattern) {
        return readers.get().containsKey(pattern) && replaceable.get().contains(pattern);
    }

    /** Like {@link #read}, and fails as the GET would. */
    JsonNode require(String pattern, HttpServletRequest request) throws Exception {
        try {
            return treeOf(requireNonNull(readers.get().get(pattern))
                    .invokeForRequest(new ServletWebRequest(request), new ModelAndViewContainer()));
        } catch (Problem e) {
            if (e.status() == 404) {
                return json.createObjectNode();
            }
            throw e;
        }
    }

    JsonNode treeOf(@Nullable Object view) {
        return json.readTree(json.writeValueAsString(view));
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
