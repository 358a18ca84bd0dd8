package dev.sluice.app.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.DryRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What it takes to make one stored setting that of the file. Sluice itself checks it, by a dry run. */
final class Change {
    /** Sluice words the same number in more than one way, such as 1 and 1.0. */
    private static final Comparator<JsonNode> BY_VALUE =
            (a, b) -> a.isNumber() && b.isNumber() ? a.decimalValue().compareTo(b.decimalValue()) : a.equals(b) ? 0 : 1;

    final Address address;
    private final SettingsFile.Entry entry;
    private final SettingsYaml yaml;
    private final Client client;
    private final Client.@Nullable Reply stored;
    private final ObjectNode body;
    private final List<String> differences = new ArrayList<>();
    private boolean changesSettings;
    private @Nullable ArrayNode points;
    private boolean created;

    Change(SettingsFile.Entry entry, SettingsYaml yaml, Client top) {
        this.address = entry.address();
        this.entry = entry;
        this.yaml = yaml;
        this.client = address.client(top);
        this.stored = explained(false, () -> client.find(address.path())).orElse(null);
        this.body = explained(false, () -> SecretFields.fill(entry.settings(), view(), System.getenv()));
        // The API keeps a share that a body leaves out, and a file says all that there is.
        if (address.kind() == Kind.DEVICE && !body.has("sharedWith")) {
            body.putArray("sharedWith");
        }
        if (address.kind() == Kind.DEVICE) {
            Stream.of("labels", "parameters")
                    .filter(field -> view().has(field) && !body.has(field))
                    .forEach(body::putObject);
        }
        if (address.kind() == Kind.LIMIT) {
            body.remove("paused");
        }
        if (address.kind() == Kind.SCHEDULE && !body.has("items") && view().has("items")) {
            body.set("items", view().get("items"));
        }
    }

    boolean isNew() {
        return stored == null;
    }

    boolean isNeeded() {
        return isNew() || !differences.isEmpty();
    }

    /** The settings that must exist before this one can be checked. */
    Set<Address> needs() {
        var needs = new HashSet<Address>();
        for (Address parent = address.parent(); parent != null; parent = parent.parent()) {
            needs.add(parent);
        }
        Stream.ofNullable(body.get("template"))
                .forEach(name -> needs.add(new Address(address.parent(), Kind.TEMPLATE, name.asString(""))));
        Stream.concat(Stream.of(body), body.path("notify").valueStream())
                .filter(holder -> holder.has("action"))
                .forEach(holder -> needs.add(
                        new Address(null, Kind.ACTION, holder.path("action").asString(""))));
        Stream.of("sharedWith", "tenants")
                .flatMap(field -> body.path(field).valueStream())
                .forEach(name -> needs.add(new Address(null, Kind.TENANT, name.asString(""))));
        return needs;
    }

    /** Without {@code prune}, points that the file lacks stay in the list. */
    void check(boolean prune, Set<Address> missing) {
        Kind kind = address.kind();
        ObjectNode before = kind.settingsIn(view());
        // A tenant's key may not even try a polled device, so one that is as exported is not sent.
        boolean asStored = !isNew()
                && kind.settingsIn(body).equals(BY_VALUE, before)
                && body.propertyNames().stream().allMatch(view()::has);
        if (!asStored && !(isNew() && kind == Kind.TENANT)) {
            Client.Reply trial =
                    explained(false, () -> client.send("PUT", address.path() + "?dryRun=true", body, Map.of()));
            ObjectNode after = kind.settingsIn(trial.body());
            Stream.ofNullable(kind == Kind.SCHEDULE ? body.get("items") : null)
                    .forEach(items -> after.set("items", items));
            compare(before, after, "");
            if (trial.headers()
                    .firstValue(DryRun.CHANGES_SECRETS)
                    .filter("true"::equals)
                    .isPresent()) {
                differences.add("a secret changes");
            }
        }
        changesSettings = isNew() || !differences.isEmpty();
        if (entry.points() != null) {
            checkPoints(entry.points(), prune, missing);
        }
    }

    /** It overwrites nothing that someone has saved since it was read. */
    void save() {
        if (changesSettings) {
            explained(false, this::send);
            changesSettings = false;
            created = isNew();
        }
    }

    void savePoints() {
        ArrayNode list = points;
        if (list != null && list.isEmpty()) {
            client.delete(address.path() + "/points");
        } else if (list != null) {
            explained(true, () -> client.send("PUT", address.path() + "/points", list, Map.of()));
        }
        points = null;
    }

    /** For what was made only so that the rest could be checked. */
    void undoIfCreated() {
        if (created) {
            client.delete(address.path());
        }
    }

    Failure fault(String message) {
        return yaml.fault(entry.place(), address + ": " + message);
    }

    String describe() {
        return (isNew() ? "+ " : "~ ")
                + address
                + (isNew()
                        ? ""
                        : differences.stream().map(line -> "\n    " + line).collect(Collectors.joining()));
    }

    private Client.Reply send() {
        if (stored != null) {
            return client.send(
                    "PUT",
                    address.path(),
                    body,
                    Map.of("If-Match", stored.headers().firstValue("ETag").orElse("*")));
        }
        if (address.kind() == Kind.TENANT) {
            return client.send("POST", Kind.TENANT.route, body.deepCopy().put("name", address.name()), Map.of());
        }
        return client.send("PUT", address.path(), body, Map.of("If-None-Match", "*"));
    }

    private void checkPoints(ArrayNode given, boolean prune, Set<Address> missing) {
        Map<String, JsonNode> before = byName(isNew() ? List.of() : client.all(address.path() + "/points"));
        ArrayNode list = given.deepCopy();
        Set<String> named = byName(given).keySet();
        before.entrySet().stream()
                .filter(point -> !prune && !named.contains(point.getKey()))
                .forEach(point -> list.add(point.getValue()));
        if (list.equals(BY_VALUE, Client.JSON.createArrayNode().addAll(before.values()))) {
            return;
        }
        Map<String, JsonNode> after = list.isEmpty()
                ? Map.of()
                : byName(explained(true, () -> tryOut(list, missing)).body().path("points"));
        int known = differences.size();
        before.keySet().stream()
                .filter(name -> !after.containsKey(name))
                .forEach(name -> differences.add("- point " + name));
        after.forEach((name, point) -> Optional.ofNullable(before.get(name))
                .ifPresentOrElse(
                        old -> compare(old, point, "point " + name + ", "), () -> differences.add("+ point " + name)));
        points = differences.size() > known ? list : null;
    }

    private Client.Reply tryOut(ArrayNode list, Set<Address> missing) {
        String expressions = list.findValuesAsString("expression").toString();
        boolean readsNewDevice =
                missing.stream().anyMatch(other -> other.kind() == Kind.DEVICE && expressions.contains(other.name()));
        // The devices that give them may be in this file too.
        boolean takesParameters =
                address.kind() == Kind.TEMPLATE && list.toString().contains("${");
        boolean listStands = view().path("protocol").equals(body.path("protocol"))
                && !view().has("template")
                && !readsNewDevice
                && !takesParameters;
        return listStands
                ? client.send("PUT", address.path() + "/points?dryRun=true", list, Map.of())
                : client.send(
                        "POST",
                        "/point-lists/check?protocol="
                                + Client.encode(body.path("protocol").asString()),
                        list,
                        Map.of());
    }

    private void compare(JsonNode before, JsonNode after, String prefix) {
        Stream.of(before, after)
                .flatMap(side -> side.propertyNames().stream())
                .distinct()
                .sorted()
                .filter(field -> !before.path(field).equals(BY_VALUE, after.path(field)))
                .forEach(field -> differences.add(
                        prefix + field + ": " + shown(before.path(field)) + " -> " + shown(after.path(field))));
    }

    private JsonNode view() {
        return stored == null ? Client.JSON.createObjectNode() : stored.body();
    }

    /** Turns a refusal into a fault with the file's line. */
    private <T> T explained(boolean ofPoints, Supplier<T> request) {
        try {
            return request.get();
        } catch (Failure e) {
            if (e.status < 400 || e.status >= 500 || e.status == 401) {
                throw e;
            }
            InputError error =
                    e.errors.isEmpty() ? new InputError(null, null, String.valueOf(e.getMessage())) : e.errors.get(0);
            JsonPointer place = entry.place();
            if (ofPoints) {
                place = place.appendProperty("points")
                        .appendIndex(requireNonNullElse(error.line(), 1L).intValue() - 1);
            }
            for (String step : requireNonNullElse(error.field(), "").split("[.\\[\\]]+")) {
                place = place.appendProperty(step);
            }
            throw yaml.fault(
                    place, address + ": " + (error.field() == null ? "" : error.field() + ": ") + error.message());
        }
    }

    private static Map<String, JsonNode> byName(Iterable<JsonNode> points) {
        var byName = new LinkedHashMap<String, JsonNode>();
        points.forEach(point -> byName.put(point.path("name").asString(""), point));
        return byName;
    }

    private static String shown(JsonNode value) {
        return value.isMissingNode() ? "none" : Problem.shorten(value.toString());
    }
}
