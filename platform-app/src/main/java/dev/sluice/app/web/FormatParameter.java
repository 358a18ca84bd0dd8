package dev.sluice.app.web;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.input.Workbook;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Lets a link, which can't set Accept, ask for a download with {@code format=csv}, {@code ndjson} or {@code xlsx}. */
@Component
class FormatParameter extends OncePerRequestFilter {
    static final Map<String, String> TYPES =
            Map.of("csv", "text/csv", "ndjson", MediaType.APPLICATION_NDJSON_VALUE, "xlsx", Workbook.MEDIA_TYPE);
    private static final Pattern PARAMETER = Pattern.compile("(?:^|&)format=(csv|ndjson|xlsx)(?:&|$)");

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Matcher format = PARAMETER.matcher(Objects.requireNonNullElse(request.getQueryString(), ""));
        chain.doFilter(
                format.find() ? new Accepting(request, requireNonNull(TYPES.get(format.group(1)))) : request, response);
    }

    private static final class Accepting extends HttpServletRequestWrapper {
        private final String type;

        Accepting(HttpServletRequest request, String type) {
            super(request);
            this.type = type;
        }

        @Override
        public @Nullable String getHeader(String name) {
            return HttpHeaders.ACCEPT.equalsIgnoreCase(name) ? type : super.getHeader(name);
        }

        @Override
        public Enumeration<String> getHeaders(String name) {
            return HttpHeaders.ACCEPT.equalsIgnoreCase(name)
                    ? Collections.enumeration(List.of(type))
                    : super.getHeaders(name);
        }

        @Override
        public Enumeration<String> getHeaderNames() {
            Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            names.add(HttpHeaders.ACCEPT);
            names.addAll(Collections.list(super.getHeaderNames()));
            return Collections.enumeration(names);
        }
    }
}
