package dev.sluice.bulk.limit;

import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.core.problem.Problem;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Which actions and sources load a resource. */
@Component
class ResourceUsers {
    private final Actions actions;
    private final Sources sources;
    private final Resources resources;

    ResourceUsers(Actions actions, Sources sources, Resources resources) {
        this.actions = actions;
        this.sources = sources;
        this.resources = resources;
    }

    /** Pausing a misspelt name must not look as if it had stopped anything. */
    String known(String resourceKey) {
        if (resources.fresh().containsKey(resourceKey)
                || actionsOf(resourceKey).findAny().isPresent()
                || sources.anyOn(resourceKey).isPresent()) {
            return resourceKey;
        }
        throw Problem.notFound("resource", resourceKey);
    }

    /** One that an admin has registered, as the start of a sentence. */
    Optional<String> anyRegistered(String resourceKey) {
        return actionsOf(resourceKey)
                .filter(action -> !action.builtIn())
                .findFirst()
                .map(action -> "The action " + Problem.quote(action.name()))
                .or(() -> sources.anyOn(resourceKey).map(name -> "The source " + Problem.quote(name)));
    }

    private Stream<Action> actionsOf(String resourceKey) {
        return actions.fresh().stream().filter(action -> action.resourceKey().equals(resourceKey));
    }
}
