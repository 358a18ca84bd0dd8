package dev.sluice.app.cli;

import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "export",
        description =
                "Prints a tenant's settings as YAML, or with the admin key the whole installation's. Secrets are left out.")
final class ExportCommand extends ClientCommand implements Runnable {

    @Option(names = "--only", split = ",", paramLabel = "SECTIONS", description = "Such as actions,limits or devices.")
    List<String> only = List.of();

    @Option(
            names = "--with-items",
            description =
                    "Put schedules' items in an installation's export too. They are the tenants' data, which erasing can't reach there.")
    boolean withItems;

    @Option(
            names = "--label",
            paramLabel = "NAME:VALUE",
            description = "Only the devices with this label, their templates, and what concerns only them.")
    @Nullable
    String label;

    @Override
    public void run() {
        Client client = Client.fromEnvironment(tenant);
        boolean whole = client.isAdmin() && tenant == null;
        List<Kind> top = whole ? Kind.OF_THE_INSTALLATION : Kind.OF_A_TENANT;
        withItems |= !whole;
        PrintWriter out = spec.commandLine().getOut();
        if (label != null && whole) {
            throw new Failure("--label picks devices of one tenant. Add --tenant.");
        }
        ObjectNode settings = sections(client, null, top, wantedAmong(top));
        if (label != null) {
            new LabelledSettings(label, client).narrow(settings);
        }
        out.print(SettingsYaml.write(settings));
        if (out.checkError() || System.out.checkError()) {
            throw new Failure("The settings could not be written out whole.");
        }
    }

    /** What is stored, by name. A device that is only shared with a tenant is none of its settings, and nor is a limit that limits nothing. */
    static SortedMap<String, JsonNode> list(Client top, @Nullable Address parent, Kind kind) {
        var byName = new TreeMap<String, JsonNode>();
        Address.clientUnder(parent, top)
                .all(Address.routeOf(parent, kind))
                .forEach(view -> byName.put(kind.nameIn(view), view));
        byName.keySet().removeIf(name -> name.contains(":"));
        byName.values()
                .removeIf(view -> kind == Kind.LIMIT && kind.settingsIn(view).isEmpty());
        return byName;
    }

    private Set<Kind> wantedAmong(List<Kind> top) {
        List<Kind> known = Stream.of(Kind.values())
                .filter(kind -> top.stream().anyMatch(one -> one.leadsTo(Set.of(kind))))
                .toList();
        List<String> names = known.stream().map(kind -> kind.section).toList();
        only.stream().filter(name -> !names.contains(name)).findFirst().ifPresent(name -> {
            throw new Failure("--only takes " + String.join(", ", names) + ", and not " + name + ".");
        });
        return known.stream()
                .filter(kind -> only.isEmpty() || only.contains(kind.section))
                .collect(Collectors.toSet());
    }

    private ObjectNode sections(Client top, @Nullable Address parent, List<Kind> kinds, Set<Kind> wanted) {
        ObjectNode sections = Client.JSON.createObjectNode();
        for (Kind kind : kinds.stream().filter(one -> one.leadsTo(wanted)).toList()) {
            Set<Kind> within = wanted.contains(kind) ? Set.of(Kind.values()) : wanted;
            ObjectNode section = sections.putObject(kind.section);
            list(top, parent, kind)
                    .forEach((name, view) ->
                            section.set(name, entry(top, new Address(parent, kind, name), view, within)));
        }
        return sections;
    }

    private ObjectNode entry(Client top, Address address, JsonNode listed, Set<Kind> wanted) {
        Client client = address.client(top);
        // A list leaves out a schedule's items.
        JsonNode view = address.kind() == Kind.SCHEDULE && withItems
                ? client.get(address.path()).body()
                : listed;
        ObjectNode settings = address.kind().settingsIn(view);
        SecretFields.name(address, view, settings);
        ObjectNode entry = sorted(settings);
        if (address.kind().hasPointList() && !settings.has("template")) {
            entry.putArray("points")
                    .addAll(client.all(address.path() + "/points").stream()
                            .map(ExportCommand::sorted)
                            .toList());
        }
        return entry.setAll(sections(top, address, address.kind().children(), wanted));
    }

    /** The name first. A user's own JSON within it, such as a request's body, keeps its order. */
    private static ObjectNode sorted(JsonNode fields) {
        ObjectNode sorted = Client.JSON.createObjectNode();
        Comparator<String> order =
                Comparator.comparing((String name) -> !name.equals("name")).thenComparing(Comparator.naturalOrder());
        fields.propertyNames().stream().sorted(order).forEach(name -> {
            boolean isMap =
                    fields.get(name).isObject() && Set.of("headers", "secrets").contains(name);
            sorted.set(name, isMap ? sorted(fields.get(name)) : fields.get(name));
        });
        return sorted;
    }
}
