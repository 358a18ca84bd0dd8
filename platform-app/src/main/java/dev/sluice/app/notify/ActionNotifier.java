package dev.sluice.app.notify;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.email.EmailAction;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.ItemStore;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.submit.Submission;
import dev.sluice.bulk.submit.Submissions;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.alarm.Notifier;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
class ActionNotifier implements Notifier {
    /** A message that could not be delivered in this time would only mislead. */
    private static final Duration EXPIRY = Duration.ofDays(1);

    private final Actions actions;
    private final Submissions submissions;
    private final JsonMapper json;
    private final TaskGroups groups;
    private final ItemStore items;

    ActionNotifier(Actions actions, Submissions submissions, JsonMapper json, TaskGroups groups, ItemStore items) {
        this.actions = actions;
        this.submissions = submissions;
        this.json = json;
        this.groups = groups;
        this.items = items;
    }

    @Override
    public void check(Tenant tenant, String action, Map<String, Object> item) {
        submissions.check(submission(tenant, "", "", action), json.writeValueAsString(List.of(item)));
    }

    @Override
    public UUID submit(Tenant tenant, String sender, String title, String action, Map<String, Object> item) {
        actions.hold(tenant, action);
        return submissions
                .submitStored(submission(tenant, sender, title, action), json.writeValueAsString(List.of(item)))
                .id();
    }

    @Override
    public Optional<Fate> fateOf(UUID taskGroupId) {
        return groups.byId(taskGroupId)
                .map(group -> new Fate(group.ended(), errorOf(group).orElse(null)));
    }

    private Optional<String> errorOf(TaskGroup group) {
        Optional<Outcome> outcome =
                Optional.ofNullable(items.readAround(group.key(), 0).outcomes().get(0));
        if (group.succeeded() > 0) {
            return outcome.map(Outcome::response)
                    .map(response -> json.readTree(response).path(EmailAction.REFUSED))
                    .filter(refused -> refused.isObject() && !refused.isEmpty())
                    .map(refused -> refused.propertyStream()
                            .map(one ->
                                    "to " + one.getKey() + ", " + one.getValue().asString(""))
                            .collect(Collectors.joining("; ")));
        }
        Optional<String> lastError = outcome.map(Outcome::error);
        return lastError.or(() -> group.status().isRunnable()
                ? Optional.empty()
                : Optional.of("its task group is " + WireNames.of(group.status())));
    }

    /** Checked for each message too, since an action can be replaced by one of another type. */
    private Submission submission(Tenant tenant, String sender, String title, String name) {
        Action action = actions.require(tenant, name);
        if (!action.handler().requiredScopes().isEmpty()) {
            throw Problem.conflict(
                    "The action " + Problem.quote(name)
                            + " needs more than the submit scope, as writing to equipment does. No alarm or report may run it.");
        }
        return Submission.own(tenant, sender, action, title, Priority.HIGH, InstallationTime.now(), EXPIRY);
    }
}
