package dev.sluice.bulk.lifecycle;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Settles paused and cancelled groups on a thread of its own, since that can touch every item of one. */
@Component
@ConditionalOnRole(Role.WORKER)
public class StoppedGroups {

    private final GroupClosing closing;
    private final Set<Long> unsettled = ConcurrentHashMap.newKeySet();
    private final Loop loop = new Loop("task-group-settling", this::settleAll);

    StoppedGroups(GroupClosing closing) {
        this.closing = closing;
    }

    /** It tries once, so name a group for as long as it is unsettled. */
    public void settle(Collection<Long> keys) {
        if (unsettled.addAll(keys)) {
            loop.wake();
        }
    }

    @Bean
    Loop groupSettlingLoop() {
        return loop;
    }

    private Duration settleAll() {
        Loop.forEach(List.copyOf(unsettled), key -> {
            unsettled.remove(key);
            closing.settle(key);
        });
        return Duration.ofMinutes(1);
    }
}
