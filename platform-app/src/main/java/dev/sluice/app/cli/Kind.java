package dev.sluice.app.cli;

import dev.sluice.app.resource.ReportedFields;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The kinds of setting that a file holds, in an order in which each needs only earlier ones. */
enum Kind {
    TENANT("tenants", "/admin/tenants"),
    ACTION("actions", "/admin/actions"),
    SOURCE("sources", "/admin/sources"),
    LIMIT("limits", "/admin/resources"),
    TEMPLATE("templates", "/device-templates"),
    DEVICE("devices", "/devices"),
    SUBSCRIPTION("subscriptions", "/subscriptions"),
    GROUP("groups", "/groups"),
    RULE("rules", "/alarm-rules"),
    SCHEDULE("schedules", "/schedules"),
    BOARD("boards", "/boards"),
    REPORT("reports", "/reports");

    static final List<Kind> OF_THE_INSTALLATION = List.of(ACTION, SOURCE, LIMIT, TENANT);
    static final List<Kind> OF_A_TENANT = List.of(TEMPLATE, DEVICE, SUBSCRIPTION, RULE, SCHEDULE, BOARD, REPORT);

    /** Fields of replies that say what a setting is called, or how it is doing. */
    private static final Set<String> NO_SETTINGS = Set.of(
            "name",
            "subscription",
            "streamKey",
            "liveChannel",
            "itemCount",
            "dryRun",
            "hasSecret",
            "hasCredentials",
            "hasWebhookSecret");

    /** Its key in a file. */
    final String section;

    final String route;

    Kind(String section, String route) {
        this.section = section;
        this.route = route;
    }

    List<Kind> children() {
        return switch (this) {
            case TENANT -> OF_A_TENANT;
            case SUBSCRIPTION -> List.of(GROUP);
            default -> List.of();
        };
    }

    /** Whether this kind is one of {@code wanted}, or holds one. */
    boolean leadsTo(Set<Kind> wanted) {
        return wanted.contains(this) || children().stream().anyMatch(child -> child.leadsTo(wanted));
    }

    boolean hasPointList() {
        return this == TEMPLATE || this == DEVICE;
    }

    String nameIn(JsonNode view) {
        return view.path(this == LIMIT ? "resourceKey" : "name").asString();
    }

    /** A reply without what is no setting, or is unset. */
    ObjectNode settingsIn(JsonNode view) {
        ObjectNode settings = ((ObjectNode) view).deepCopy().remove(NO_SETTINGS).remove(ReportedFields.NAMES);
        if (this == LIMIT) {
            // A pause is an admin's answer to the moment, which a file must not undo.
            settings.remove(List.of("resourceKey", "paused"));
        }
        for (String field : List.of("headers", "sharedWith", "notify", "labels", "parameters")) {
            if (settings.path(field).isEmpty()) {
                settings.remove(field);
            }
        }
        return settings.removeNulls();
    }
}
