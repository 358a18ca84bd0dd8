package dev.sluice.bulk.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bulk.template.Placeholder;
import dev.sluice.bulk.template.TextTemplate;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.http.Endpoint;
import dev.sluice.core.problem.Problem;
import java.net.URI;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/** An address whose path and query take placeholders. A value stays within its segment or its parameter. */
final class UrlTemplate {
    private static final Pattern ORIGIN_AND_MORE = Pattern.compile("(?s)[^/?]*//[^/?]+[/?].*");
    /** Servers and proxies commonly refuse a request line of over 8 KB. */
    private static final int LONGEST = 8000;

    private final TextTemplate template;
    private final int placeholdersInPath;

    UrlTemplate(TextTemplate template) {
        this.template = template;
        if (!template.placeholders().isEmpty()
                && !ORIGIN_AND_MORE.matcher(template.constants().get(0)).matches()) {
            throw Problem.invalid(
                    "url", "takes placeholders only in its path and query, not in its scheme, host or port.");
        }
        // A letter that is no hexadecimal digit, so that a value can't complete an escape.
        URI sample = Endpoint.parseUrl("url", template.fill(place -> "x"));
        if (!sample.toASCIIString().equals(sample.toString())) {
            throw Problem.invalid("url", "must be ASCII outside its placeholders. Write other letters like %C3%A9.");
        }
        if (sample.getRawFragment() != null) {
            throw Problem.invalid("url", "must not hold #, since what follows it is never sent. Write it as %23.");
        }
        placeholdersInPath = (int) template.constants().stream()
                .takeWhile(text -> !text.contains("?"))
                .count();
    }

    String fill(Values values) {
        String url = template.fill(place -> UriUtils.encode(text(place, values), UTF_8));
        if (url.length() > LONGEST) {
            throw new UnusableItemException(
                    null,
                    "this makes an address of " + url.length() + " characters, and the limit is " + LONGEST + ".");
        }
        return url;
    }

    private String text(int place, Values values) {
        Placeholder placeholder = template.placeholders().get(place);
        String text = placeholder.text(values);
        // Any of these would turn a call to one record into a call to its whole collection, or to something above it.
        if (place < placeholdersInPath && (text.isBlank() || text.equals(".") || text.equals(".."))) {
            throw placeholder.unusable("is " + Problem.quote(text) + ", which can't stand in the path of an address.");
        }
        return text;
    }
}
