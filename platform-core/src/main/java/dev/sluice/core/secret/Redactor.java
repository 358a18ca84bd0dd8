package dev.sluice.core.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.web.util.UriUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Takes known secrets out of text, as when a target quotes the token that it refused. */
public final class Redactor {
    /** Stands for a secret in replies. Sent back, it keeps the stored value. */
    public static final String HIDDEN = "********";

    public static final Redactor NONE = new Redactor(List.of());

    /** A shorter one would match by chance, and spoil replies. */
    private static final int SHORTEST = 6;

    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i)(?!has).*(secret|password|token|credentials|authorization|cookie|(api|access|subscription)[-_]?key)|(.*[-_])?auth|(x-)?key|sig");

    private final List<String> forms;

    public Redactor(Collection<String> secrets) {
        forms = secrets.stream()
                .filter(secret -> secret.length() >= SHORTEST)
                .flatMap(secret ->
                        Stream.of(secret, UriUtils.encode(secret, UTF_8), inJson(secret), secret.replace("/", "\\/")))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** Whether a header, a parameter or a field of this name usually holds a secret. */
    public static boolean isSecretName(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    public String text(String text) {
        String redacted = text;
        for (String form : forms) {
            redacted = redacted.replace(form, HIDDEN);
        }
        return redacted;
    }

    public JsonNode json(JsonNode value) {
        if (forms.isEmpty()) {
            return value;
        }
        if (value.isObject()) {
            ObjectNode redacted = JsonNodeFactory.instance.objectNode();
            value.forEachEntry((name, field) -> redacted.set(text(name), json(field)));
            return redacted;
        }
        if (value.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(value.valueStream().map(this::json).toList());
        }
        String plain = value.isString() ? value.asString() : value.toString();
        String redacted = text(plain);
        return redacted.equals(plain) ? value : StringNode.valueOf(redacted);
    }

    private static String inJson(String text) {
        String quoted = StringNode.valueOf(text).toString();
        return quoted.substring(1, quoted.length() - 1);
    }
}
