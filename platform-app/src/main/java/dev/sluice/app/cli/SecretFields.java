package dev.sluice.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.secret.Redactor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A file never holds a secret, only {@code ${NAME}} for the environment variable that does. */
final class SecretFields {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final List<String> SINGLE = List.of("secret", "webhookSecret", "password", "clientKey");
    private static final List<String> NAMED = List.of("headers", "secrets", "credentials");

    private SecretFields() {}

    /** Names a variable in {@code settings} for each secret that {@code view} says there is. */
    static void name(Address address, JsonNode view, ObjectNode settings) {
        Map.of("hasSecret", "secret", "hasWebhookSecret", "webhookSecret").forEach((flag, field) -> {
            if (view.path(flag).asBoolean(false)) {
                settings.put(field, Redactor.HIDDEN);
            }
        });
        if (view.path("hasCredentials").asBoolean(false) && view.has("auth")) {
            credentialsOf(view.at("/auth/type").asString())
                    .forEach(field -> settings.withObjectProperty("credentials").put(field, Redactor.HIDDEN));
        }
        forEach(settings, (holder, field, path) -> {
            if (Redactor.HIDDEN.equals(holder.path(field).stringValue(""))) {
                holder.put(field, "${" + variableOf(address, path) + "}");
            }
        });
    }

    /** Fills variables in. One that is unset keeps what is stored, and is a fault where {@code view} shows nothing stored. */
    static ObjectNode fill(ObjectNode settings, JsonNode view, Map<String, String> environment) {
        ObjectNode filled = settings.deepCopy();
        var unset = new LinkedHashMap<String, String>();
        forEach(filled, (holder, field, path) -> {
            Matcher variable = VARIABLE.matcher(holder.path(field).stringValue(""));
            if (variable.matches()) {
                String value = environment.get(variable.group(1));
                holder.put(field, value == null ? Redactor.HIDDEN : value);
                if (value == null) {
                    unset.put(path, variable.group(1));
                }
            }
        });
        unset.forEach((path, variable) -> keep(filled, path, view, variable));
        if (!unset.isEmpty()
                && filled.path("credentials").isEmpty()
                && !filled.path("credentials").isNull()) {
            filled.remove("credentials");
        }
        return filled;
    }

    private static void keep(ObjectNode filled, String path, JsonNode view, String variable) {
        String[] steps = path.split("\\.", 2);
        String flag = "has" + Character.toUpperCase(steps[0].charAt(0)) + steps[0].substring(1);
        if (view.path(flag).asBoolean(false)) {
            (steps.length == 1 ? filled : filled.withObjectProperty(steps[0])).remove(steps[steps.length - 1]);
        } else if (!(steps.length == 1 ? view.has(path) : view.path(steps[0]).has(steps[1]))) {
            throw new Failure(
                    "",
                    400,
                    List.of(InputError.of(path, "needs the environment variable " + variable + ", which is not set.")));
        }
    }

    private interface Visitor {
        void visit(ObjectNode holder, String field, String path);
    }

    private static void forEach(ObjectNode settings, Visitor visitor) {
        SINGLE.stream().filter(settings::has).forEach(field -> visitor.visit(settings, field, field));
        for (String group : NAMED) {
            if (settings.get(group) instanceof ObjectNode named) {
                List.copyOf(named.propertyNames()).forEach(field -> visitor.visit(named, field, group + "." + field));
            }
        }
        if (settings.at("/credentials/values") instanceof ObjectNode values) {
            List.copyOf(values.propertyNames())
                    .forEach(field -> visitor.visit(values, field, "credentials.values." + field));
        }
    }

    private static List<String> credentialsOf(String authType) {
        return switch (authType) {
            case "basic" -> List.of("username", "password");
            case "oauth2" -> List.of("clientId", "clientSecret");
            default -> List.of("token");
        };
    }

    /** Names that differ only in signs or case would share a variable, so those that aren't plain get a digest. */
    private static String variableOf(Address address, String path) {
        String whole = address + "/" + path.replaceAll("(?<=^webhook|^credentials\\.client)(?=[A-Z])", "-");
        boolean plain = address.toString().matches("[a-z0-9/-]+") && path.matches("[A-Za-z0-9.-]+");
        String digest = plain
                ? ""
                : "_" + UUID.nameUUIDFromBytes(whole.getBytes(UTF_8)).toString().substring(0, 6);
        return (whole.replaceAll("[^A-Za-z0-9]+", "_") + digest).toUpperCase(Locale.ROOT);
    }
}
