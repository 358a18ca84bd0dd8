package dev.sluice.app.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        sortOptions = false,
        description = "Makes the settings those of a YAML file, such as export prints. A faulty file changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ApplyCommand extends ClientCommand implements Runnable {

    @Parameters(
            paramLabel = "FILE",
            description =
                    "Where a secret is $${NAME}, it comes from that environment variable. If that is unset, the stored one is kept.")
    Path path;

    @Option(names = "--dry-run", description = "Only show the difference.")
    boolean dryRun;

    @Option(names = "--prune", description = "Also delete what a section of the file lacks. Tenants are never deleted.")
    boolean prune;

    @Option(names = "--delete-history", description = "Let --prune delete devices, and with them their history.")
    boolean deleteHistory;

    @Override
    public void run() {
        var yaml = new SettingsYaml(path);
        Client client = Client.fromEnvironment(tenant);
        var file = new SettingsFile(
                yaml, client.isAdmin() && tenant == null ? Kind.OF_THE_INSTALLATION : Kind.OF_A_TENANT);
        if (prune && file.partial) {
            throw new Failure(
                    "The file is marked partial, so --prune would delete settings that it only leaves out. Nothing was changed. Apply it without --prune.");
        }
        List<Change> changes = file.entries.stream()
                .map(entry -> new Change(entry, yaml, client))
                .toList();
        Set<Address> missing = changes.stream()
                .filter(Change::isNew)
                .map(change -> change.address)
                .collect(Collectors.toSet());
        Set<Change> waiting = changes.stream()
                .filter(change -> !Collections.disjoint(change.needs(), missing))
                .collect(Collectors.toSet());
        List<Address> surplus = prune ? surplus(client, file, missing) : List.of();
        refuseIfNeeded(surplus, changes);
        if (!deleteHistory) {
            refuseDevices(surplus);
        }
        changes.stream().filter(change -> !waiting.contains(change)).forEach(change -> change.check(prune, missing));

        PrintWriter out = spec.commandLine().getOut();
        if (dryRun) {
            changes.stream()
                    .filter(change -> change.isNeeded() || waiting.contains(change))
                    .forEach(change -> out.println(change.describe()
                            + (waiting.contains(change) ? " (unchecked, since it needs something new)" : "")));
            surplus.forEach(address -> out.println("- " + address));
        } else {
            checkWaiting(changes, waiting, missing);
            carryOut(client, changes, surplus, out);
        }
        long count = changes.stream()
                        .filter(change -> change.isNeeded() || (dryRun && waiting.contains(change)))
                        .count()
                + surplus.size();
        out.println(
                count == 0
                        ? "Nothing to change."
                        : (dryRun ? "Would change " : "Changed ") + count + (count == 1 ? " setting." : " settings."));
    }

    /** A group of a new subscription, say, can be checked only once that exists. So such things are made first, and deleted again after a fault. */
    private void checkWaiting(List<Change> changes, Set<Change> waiting, Set<Address> missing) {
        Set<Address> needed =
                waiting.stream().flatMap(change -> change.needs().stream()).collect(Collectors.toSet());
        var made = new ArrayDeque<Change>();
        try {
            for (Change change : changes) {
                if (waiting.contains(change)) {
                    change.check(prune, missing);
                }
                if (change.isNew() && needed.contains(change.address)) {
                    made.push(change);
                    change.save();
                }
            }
        } catch (Failure e) {
            made.forEach(Change::undoIfCreated);
            throw e;
        }
    }

    private static void carryOut(Client client, List<Change> changes, List<Address> surplus, PrintWriter out) {
        try {
            List<Change> needed = changes.stream().filter(Change::isNeeded).toList();
            // An expression may name any device, so they all come before the first list.
            needed.stream()
                    .filter(change -> change.address.kind().compareTo(Kind.DEVICE) <= 0)
                    .forEach(Change::save);
            for (Change change : needed) {
                change.save();
                change.savePoints();
                out.println(change.describe());
            }
            for (Address address : surplus) {
                delete(address.client(client), address);
                out.println("- " + address);
            }
        } catch (Failure e) {
            throw new Failure(
                    e.getMessage() + " The changes above were made. Apply the file again to make the others.");
        }
    }

    /** In an order in which nothing goes before what needs it. */
    private static List<Address> surplus(Client client, SettingsFile file, Set<Address> missing) {
        Set<Address> wanted =
                file.entries.stream().map(SettingsFile.Entry::address).collect(Collectors.toSet());
        return file.sections.stream()
                .filter(section -> section.kind() != Kind.TENANT && !missing.contains(section.parent()))
                .flatMap(section -> stored(client, section.parent(), section.kind()))
                .filter(address -> !wanted.contains(address))
                .flatMap(address -> Stream.concat(
                        Stream.of(address),
                        address.kind().children().stream().flatMap(kind -> stored(client, address, kind))))
                .sorted(Comparator.comparing(Address::kind).reversed())
                .toList();
    }

    private static Stream<Address> stored(Client client, @Nullable Address parent, Kind kind) {
        return ExportCommand.list(client, parent, kind).keySet().stream().map(name -> new Address(parent, kind, name));
    }

    private static void refuseDevices(List<Address> surplus) {
        surplus.stream()
                .filter(address -> address.kind() == Kind.DEVICE)
                .findFirst()
                .ifPresent(device -> {
                    throw new Failure(
                            "--prune would delete " + device
                                    + " with its history, so nothing was changed. If it has a new name, rename it in Sluice first. Otherwise add --delete-history.");
                });
    }

    private static void refuseIfNeeded(List<Address> surplus, List<Change> changes) {
        for (Change change : changes) {
            surplus.stream().filter(change.needs()::contains).findFirst().ifPresent(address -> {
                throw change.fault("it needs " + address + ", which --prune would delete.");
            });
        }
    }

    /** A resource that an action loads can only lose its limits. */
    private static void delete(Client client, Address address) {
        if (address.kind() == Kind.LIMIT) {
            client.send("PUT", address.path(), Client.JSON.createObjectNode(), Map.of());
        } else {
            client.delete(address.path());
        }
    }
}
