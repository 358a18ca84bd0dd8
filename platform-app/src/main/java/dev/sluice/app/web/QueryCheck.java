package dev.sluice.app.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.app.access.SignedIn;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.page.Page;
import dev.sluice.core.problem.Problem;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.util.UriComponentsBuilder;

/** Refuses a query that a route would obey only in part, since the part that it ignores may be "don't do it yet". */
@Component
class QueryCheck implements HandlerInterceptor, WebMvcConfigurer {

    private final Map<Method, Map<String, Class<?>>> declared = new ConcurrentHashMap<>();

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        // After the check of the scope.
        registry.addInterceptor(this).addPathPatterns("/api/v1/**").order(1);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod route && request.getQueryString() != null) {
            Map<String, Class<?>> known = declared.computeIfAbsent(route.getMethod(), method -> parametersOf(route));
            // The request's own parameters would also take in a body that was sent as a form.
            UriComponentsBuilder.newInstance()
                    .query(request.getQueryString())
                    .build()
                    .getQueryParams()
                    .forEach((name, values) -> check(decode(name), values, known, request));
        }
        return true;
    }

    private static void check(
            String name, List<@Nullable String> values, Map<String, Class<?>> known, HttpServletRequest request) {
        if (name.startsWith("_") || SignedIn.isTenantParameter(name, request)) {
            return;
        }
        Class<?> type = known.get(name);
        if (type == null) {
            throw Problem.invalid(name, "is not a parameter of this route. " + advice(name, known.keySet()));
        }
        if (type != List.class && values.stream().distinct().count() > 1) {
            throw Problem.invalid(name, "is given twice, with different values.");
        }
        String value = requireNonNullElse(values.get(0), "");
        if (type == Boolean.class && decode(value).isBlank()) {
            throw Problem.invalid(name, "needs a value. Write " + name + "=true or " + name + "=false.");
        }
        boolean offered = FormatParameter.TYPES.containsKey(value) && (type == Workbook.class || !value.equals("xlsx"));
        if (!offered && (type == FormatParameter.class || type == Workbook.class)) {
            throw Problem.invalid(
                    name,
                    Problem.quote(value) + " is not " + (type == Workbook.class ? "xlsx, " : "") + "csv or ndjson.");
        }
    }

    private static String advice(String name, Set<String> known) {
        Comparator<String> nearness = Comparator.comparing(candidate -> LevenshteinDistance.getDefaultInstance()
                .apply(candidate.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT)));
        return known.stream()
                .min(nearness)
                .map(nearest -> "The nearest is " + nearest + ". It takes " + String.join(", ", known) + ".")
                .orElse("It takes none.");
    }

    private static Map<String, Class<?>> parametersOf(HandlerMethod route) {
        Map<String, Class<?>> known = new TreeMap<>();
        // A route reads these from the request itself, which it does only where they may be repeated.
        AnnotatedElementUtils.findMergedRepeatableAnnotations(route.getMethod(), Parameter.class)
                .forEach(described -> known.put(described.name(), List.class));
        if (route.getMethod().getReturnType() == Page.class) {
            // Every list takes these, also the short ones that always come whole.
            known.putAll(Map.of("limit", Integer.class, "cursor", String.class));
        }
        for (MethodParameter parameter : route.getMethodParameters()) {
            parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
            Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(parameter.getParameterType());
            RequestParam query = parameter.getParameterAnnotation(RequestParam.class);
            RequestHeader header = parameter.getParameterAnnotation(RequestHeader.class);
            if (query != null) {
                known.put(query.name().isEmpty() ? requireNonNull(parameter.getParameterName()) : query.name(), type);
            } else if (parameter.hasParameterAnnotation(ParameterObject.class)) {
                Stream.of(type.getRecordComponents()).forEach(field -> known.put(field.getName(), field.getType()));

            } else if (header != null
                    && (type == HttpHeaders.class || header.name().equals(HttpHeaders.ACCEPT))) {
                known.put("format", offersWorkbook(route) ? Workbook.class : FormatParameter.class);
            }
        }
        return known;
    }

    private static boolean offersWorkbook(HandlerMethod route) {
        ApiResponse reply = route.getMethodAnnotation(ApiResponse.class);
        return reply != null
                && Stream.of(reply.content())
                        .anyMatch(content -> content.mediaType().equals(Workbook.MEDIA_TYPE));
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("query", "is not percent-encoded UTF-8.");
        }
    }
}
