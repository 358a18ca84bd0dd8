package dev.sluice.app.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Which setting is meant. {@code parent} is its tenant or its subscription, and null for one at the top of a file. */
record Address(@Nullable Address parent, Kind kind, String name) {
    static String routeOf(@Nullable Address parent, Kind kind) {
        return (kind == Kind.GROUP ? requireNonNull(parent).path() : "") + kind.route;
    }

    /** A client that acts for the tenant that {@code parent} is or belongs to. */
    static Client clientUnder(@Nullable Address parent, Client top) {
        if (parent == null) {
            return top;
        }
        return parent.kind() == Kind.TENANT ? top.of(parent.name()) : clientUnder(parent.parent(), top);
    }

    String path() {
        return routeOf(parent, kind) + "/" + Client.encode(name);
    }

    Client client(Client top) {
        return clientUnder(parent, top);
    }

    @Override
    public String toString() {
        return (parent == null ? "" : parent + "/") + kind.section + "/" + name;
    }
}
