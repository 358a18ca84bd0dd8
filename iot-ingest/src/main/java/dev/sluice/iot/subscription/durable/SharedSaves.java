package dev.sluice.iot.subscription.durable;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.core.database.SharedCommits;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Lets the shards that wait for a subscription's checkpoint share the next, since saves take turns. */
@Component
@ConditionalOnRole(Role.PIPELINE)
public class SharedSaves {

    private record Request(List<String> sources, String settledBefore) {}

    private final Checkpoints checkpoints;
    private final LoadingCache<SubscriptionId, SharedCommits<Request, Set<String>>> commits = Caffeine.newBuilder()
            .weakValues()
            .build(id -> new SharedCommits<>(requests -> saveAll(id, requests), failure -> false));

    SharedSaves(Checkpoints checkpoints) {
        this.checkpoints = checkpoints;
    }

    /**
     * Returns those of {@code sources} that the subscription has not had.
     *
     * @param settledBefore a source below which none of its shard can come again, or empty text
     */
    public Set<String> save(SubscriptionId id, List<String> sources, String settledBefore) {
        return commits.get(id).submit(new Request(sources, settledBefore));
    }

    private List<Set<String>> saveAll(SubscriptionId id, List<Request> requests) {
        Set<String> missing = checkpoints.save(
                id,
                requests.stream().flatMap(request -> request.sources().stream()).toList(),
                requests.stream().map(Request::settledBefore).collect(Collectors.joining(" ")));
        return requests.stream()
                .map(request ->
                        request.sources().stream().filter(missing::contains).collect(Collectors.toSet()))
                .toList();
    }
}
